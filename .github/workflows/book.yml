name: Test and publish the book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run
      - run: make book ARGS="--pdf --repository $GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: notebooks
          path: _build/html/_sources/chapters/*.ipynb
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  # Colab opens notebooks from a branch. This one holds only what the build wrote.
  notebooks:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: notebooks
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: git switch --orphan book-notebooks
      - uses: actions/download-artifact@v4
        with:
          name: notebooks
      - run: |
          git add -- *.ipynb
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit -m "Build the notebooks from $GITHUB_SHA"
          git push --force origin book-notebooks
