project:
  type: website
  output-dir: _docs
  pre-render: python ../tools/api_reference.py
  render: ["*.ipynb", "*.qmd", "!tests/", "!**/00_package.ipynb"]

filters: [site.lua]

format:
  html:
    theme: [cosmo, site.scss]
    toc: true
    toc-location: right-body
    code-overflow: wrap
    tbl-colwidths: false
    grid:
      body-width: 1120px
      margin-width: 200px
    # The browser sets MathML itself, so pages need no network.
    html-math-method: mathml
    include-after-body: site.html

website:
  title: knnshap_gp
  search: true
  page-navigation: true
  sidebar:
    style: floating
    pinned: true
    collapse-level: 2
    contents:
      - text: Overview
        href: index.ipynb
      - 00_choose.ipynb
      - section: How-to guides
        contents: how_to/*.ipynb
      - section: Tutorials
        contents: tutorials/*.ipynb
      - section: Reference
        contents:
          - section: API reference
            href: reference/api/index.qmd
            contents: reference/api/*.qmd
          - auto: reference/*.ipynb
      - section: Core chapters
        contents:
          - 01_knn_recursion.ipynb
          - 02_product_kernel_game.ipynb
          - 03_exact_explainer.ipynb
          - 04_plotting_helpers.ipynb
      - section: Implementation
        contents:
          - { section: Core, contents: core/*.ipynb }
          - { section: Neighbors, contents: neighbors/*.ipynb }
          - section: Valuation
            contents:
              - auto: valuation/*.ipynb
              - { section: Games, contents: valuation/games/*.ipynb }
              - { section: Execution, contents: valuation/execution/*.ipynb }
              - { section: Evaluation, contents: valuation/evaluation/*.ipynb }
          - { section: Curation, contents: curation/*.ipynb }
          - { section: Kernels, contents: kernels/*.ipynb }
          - { section: Model readers, contents: readers/*.ipynb }
          - { section: Product games, contents: products/*.ipynb }
          - { section: Dependent inputs, contents: dependence/*.ipynb }
          - section: Explanation
            contents:
              - auto: explanation/*.ipynb
              - { section: Games, contents: explanation/games/*.ipynb }
              - { section: Solvers, contents: explanation/solvers/*.ipynb }
              - { section: Posterior, contents: explanation/posterior/*.ipynb }
          - { section: Sensitivity, contents: sensitivity/*.ipynb }
          - { section: Plots, contents: plots/*.ipynb }
