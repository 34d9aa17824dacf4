name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  tarballs:
    needs: checks
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version-file: .node-version
      - run: npm run pack
      - run: gh release create "$GITHUB_REF_NAME" release/*.tgz --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
