site_name: lithoml
site_description: Machine learning for rocks, minerals and materials
site_dir: build/site
use_directory_urls: false # so that the site also opens from a folder
theme:
  name: readthedocs
  highlightjs: false # which would be fetched from another site
watch: [src]

nav:
  - index.md
  - Tutorials:
      - tutorials/plumbing.md
      - tutorials/tephra.md
      - tutorials/shortlist.md
  - Tools:
      - app.md
      - thermobarometry.md
      - superconductors.md
      - synthesizability.md
      - perovskites.md
      - routes.md
      - screening.md
      - automl.md
      - pu-learning.md
  - Reference:
      - tables.md
      - formulas.md
      - python.md
      - api.md
      - accuracy.md
      - data.md
      - architecture.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc:
      permalink: "#"

hooks: [scripts/manual_site.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [scripts/manual_site.py]
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            members_order: source
            filters: ["!^_", "!^(drawing|reworded)$"]
