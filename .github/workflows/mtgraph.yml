# Runs a config, applies its gate, and shows the summary on the run's page. For teams without
# Taskcluster: copy it, and change the variables under `env` and the runner. See docs/caching.md.
name: mtgraph

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: mtgraph-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CONFIG: configs/ci.yml
  # What pip installs. In another repository: "mtgraph[s3] @ git+ADDRESS@COMMIT"
  PACKAGE: .[s3]
  # Library versions enter the digests, so without pins any new release trains again.
  PIP_CONSTRAINT: constraints.txt
  # Such as s3://bucket/cache. Without the variable, a folder that GitHub keeps between runs.
  CACHE: ${{ vars.MTGRAPH_CACHE || '.mtgraph-cache' }}

jobs:
  run:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install
        run: python -m pip install "$PACKAGE"

      - name: Restore the cache
        if: ${{ !vars.MTGRAPH_CACHE }}
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHE }}
          key: mtgraph-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mtgraph-

      - name: Run, and apply the gate
        env:
          # No pull request writes what a push reads. GitHub's own cache sees to that by itself.
          WRITE: ${{ github.event_name == 'push' || !vars.MTGRAPH_CACHE }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          # A pull request is judged, but publishes nothing.
          UNPUBLISHED: ${{ github.event_name == 'pull_request' && '--set=publish=null' || '' }}
        run: mtgraph run "$CONFIG" --cache "$CACHE" --set "cache.write=$WRITE" ${UNPUBLISHED:+"$UNPUBLISHED"} --json > run.json

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('run.json') }}
        run: |
          report=$(jq --raw-output '.tasks[] | select(.kind == "report") | .artifacts // empty' run.json)
          if [ -n "$report" ]; then
            cat "$report/summary.md" >> "$GITHUB_STEP_SUMMARY"
            cp "$report/report.html" report.html
          else
            echo "There is no report. The log of the step before says why." >> "$GITHUB_STEP_SUMMARY"
          fi

      - name: Keep the report
        if: ${{ !cancelled() && hashFiles('report.html') }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html

      # Or the folder would grow with every run. A task's key is the name of its entry.
      - name: Drop what this run did not use
        if: ${{ !cancelled() && !vars.MTGRAPH_CACHE && hashFiles('report.html') }}
        run: |
          jq --raw-output '.tasks[].artifacts // empty | split("/")[-2]' run.json > keys.txt
          for archive in "$CACHE"/*/*.tar.zst; do
            grep --quiet --line-regexp "$(basename "$archive" .tar.zst)" keys.txt || rm "$archive"
          done

      # After a failed gate too: the model is what cost the time.
      - name: Save the cache
        if: ${{ !cancelled() && !vars.MTGRAPH_CACHE }}
        uses: actions/cache/save@v4
        with:
          path: ${{ env.CACHE }}
          key: mtgraph-${{ github.run_id }}-${{ github.run_attempt }}
