"""What the chapters draw and write with."""

# The types of the outputs that a chapter hands to its prose; see style.quote and style.confirm.
QUOTES = "application/x-pu-quotes+json"
CONFIRMATIONS = "application/x-pu-confirmations+json"
