# A tag such as v0.1.0 drafts a release with a wheel and an archive for each platform, and a Maven repository of the plugins.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, manylinux: "2_28" }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_28" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          args: --release --out dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/download-artifact@v6
        with:
          path: wheels
      - name: Pack each wheel's executable as an archive
        run: |
          mkdir dist
          for directory in wheels/*; do
            name=clinit-lint-$(basename "$directory")
            unzip -j "$directory"/*.whl '*/scripts/*' '*/licenses/*' -d "$name"
            case $name in
              *windows*) zip -r "dist/$name.zip" "$name" ;;
              *) tar -czf "dist/$name.tar.gz" "$name" ;;
            esac
          done
          cp wheels/*/*.whl dist
      - name: Pack the plugins and the executables as a Maven repository
        run: |
          plugins/install repository \
            linux-x86_64=clinit-lint-x86_64-unknown-linux-musl/clinit-lint \
            linux-aarch_64=clinit-lint-aarch64-unknown-linux-musl/clinit-lint \
            osx-x86_64=clinit-lint-x86_64-apple-darwin/clinit-lint \
            osx-aarch_64=clinit-lint-aarch64-apple-darwin/clinit-lint \
            windows-x86_64=clinit-lint-x86_64-pc-windows-msvc/clinit-lint.exe
          test -d repository/dev/clinitlint/clinit-lint-gradle-plugin
          cd repository && zip -r ../dist/clinit-lint-maven-repository.zip dev
      - run: cd dist && sha256sum clinit* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
