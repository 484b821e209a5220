name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Require the browser that the tests drive
        run: command -v chromium || command -v chromium-browser
      - name: Build and test the book
        run: make test
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: github-pages
          path: ${{ runner.temp }}
      # Colab and Binder open files of a repository, so the downloads get a branch of their own.
      - name: Push the student notebooks
        run: |
          mkdir "$RUNNER_TEMP/site"
          tar -xf "$RUNNER_TEMP/artifact.tar" -C "$RUNNER_TEMP/site"
          git switch --orphan notebooks
          for folder in _sources binder; do
            if [ -d "$RUNNER_TEMP/site/$folder" ]; then
              cp -r "$RUNNER_TEMP/site/$folder" .
              git add "$folder"
            fi
          done
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit -q -m "Publish the notebooks of $GITHUB_SHA"
          git push --force origin notebooks
      - id: pages
        uses: actions/deploy-pages@v4
