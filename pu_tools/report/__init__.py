"""What `pu predict` says about a shortlist: a few sentences, or one self-contained page."""
