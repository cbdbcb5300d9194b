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
    collapse-level: 2
    contents:
      - text: Overview
        href: index.ipynb
      - section: Core chapters
        contents:
          - 01_knn_recursion.ipynb
          - 02_product_kernel_game.ipynb
          - 03_exact_explainer.ipynb
          - 04_plotting_helpers.ipynb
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
      - section: Implementation
        contents:
          - { section: Core, contents: core/*.ipynb }
          - { section: Neighbors, contents: neighbors/*.ipynb }
          - { section: Valuation, contents: valuation/*.ipynb }
          - { section: Kernels, contents: kernels/*.ipynb }
          - { section: Model readers, contents: readers/*.ipynb }
          - section: Explanation
            contents:
              - explanation/01_result.ipynb
              - explanation/02_players.ipynb
              - explanation/14_inputs.ipynb
              - explanation/06_games.ipynb
              - explanation/03_hybrids.ipynb
              - explanation/05_worths.ipynb
              - explanation/04_self_check.ipynb
              - explanation/16_problem.ipynb
              - explanation/12_solvers.ipynb
              - explanation/15_products.ipynb
              - explanation/18_layout.ipynb
              - explanation/07_quadrature_solver.ipynb
              - explanation/08_sparse_solver.ipynb
              - explanation/09_moment_solver.ipynb
              - explanation/10_enumeration_solver.ipynb
              - explanation/11_sampling_solver.ipynb
              - explanation/13_exact_computer.ipynb
              - explanation/25_sensitivity.ipynb
              - explanation/20_marginals.ipynb
              - explanation/21_components.ipynb
              - explanation/29_input_checks.ipynb
              - explanation/22_adaptive_rules.ipynb
              - explanation/24_product_basis.ipynb
              - explanation/23_pair_games.ipynb
              - explanation/26_coefficient_tensor.ipynb
              - explanation/28_posterior_std.ipynb
              - explanation/27_prior_variance.ipynb
              - explanation/17_testing.ipynb
          - { section: Plots, contents: plots/*.ipynb }
