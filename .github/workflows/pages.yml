# Publishes the exported site on GitHub Pages, only when someone starts it from the Actions tab.
# First, under Settings ▸ Pages, set the source to GitHub Actions.
name: Publish the site

on:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  export:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python start.py export site
        env:
          MEMSIM_DOWNLOAD_URL: ${{ github.server_url }}/${{ github.repository }}/archive/${{ github.sha }}.zip
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  publish:
    needs: export
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
