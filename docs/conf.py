"""Sphinx's settings. Build with: sphinx-build -W docs site"""

project = html_title = "irisfuse"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
autodoc_default_options = {"members": True, "imported-members": True}
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
napoleon_use_ivar = True


def setup(app):
    # scikit-learn adds these methods to every estimator, for metadata routing, which is not supported.
    app.connect("autodoc-skip-member", lambda _, kind, name, *rest: name.endswith("_request") or None)
