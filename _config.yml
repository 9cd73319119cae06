title: Learning from Positives, Deciding by Metrics
author: The pu_lib contributors
copyright: "2027"
only_build_toc_files: true

execute:
  execute_notebooks: "off"  # `pu book` has already run them with papermill

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [chapters/references.bib]

sphinx:
  config:
    # Jupyter Book's own list, less thebe, which loads a script from another site.
    extensions:
      - jupyter_book
      - myst_nb
      - pu_tools.book.sphinx_extension
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.viewcode
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_proof
      - sphinxcontrib.bibtex
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_inherit_docstrings: false
    napoleon_custom_sections: [[Attributes, params_style]]  # keeps the underscore of coef_
    napoleon_use_param: false
    napoleon_use_rtype: false
    nitpick_ignore_regex: [["py:class", ".*"]]  # the types in docstrings are prose
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    numfig_format: {section: "Chapter %s"}
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    mathjax3_config:
      tex: {packages: {"[-]": [noundefined]}}  # show a misspelt macro as an error
      options: {enableMenu: false}
    html_static_path: [chapters/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_favicon: chapters/_static/favicon.svg
    html_context: {default_mode: light}
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      search_bar_text: Search this book
      use_download_button: true
