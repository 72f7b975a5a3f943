name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # some tests read the earlier releases
      # Debian 12, since the linters' verdicts and the pages' transcripts depend on the release.
      - run: docker build --tag course --build-arg BASE=debian:12 .devcontainer
      - run: docker build --tag ci .ci
      # Privileged, since the sanitizers need `setarch -R`, and one check builds a container.
      # It does so in /tmp, which must be a volume for that.
      - run: >
          docker run --rm --init --privileged --volume /tmp --volume "$PWD:/source:ro" ci
          sh -c 'cp -R /source course && course/.ci/run ${{ github.event.schedule && 'weekly' || '' }}'
