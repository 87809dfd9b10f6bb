# Waypost's guide to its own repository. CI checks it with: waypost doctor
version: 1

# The layers from the top down, then the facade. A package's summary comes from its docstring.
domains:
  cli:
    paths: ["server/waypost/cli/**"]
    entry: ["server/waypost/cli/main.py#main"]
  serve:
    paths: ["server/waypost/serve/**"]
  calls:
    paths: ["server/waypost/calls/**"]
  metrics:
    paths: ["server/waypost/metrics/**"]
  watch:
    paths: ["server/waypost/watch/**"]
  workers:
    paths: ["server/waypost/workers/**"]
  memory:
    paths: ["server/waypost/memory/**"]
  tasks:
    paths: ["server/waypost/tasks/**"]
  replies:
    paths: ["server/waypost/replies/**"]
  impact:
    paths: ["server/waypost/impact/**"]
  guide:
    paths: ["server/waypost/guide/**"]
  search:
    paths: ["server/waypost/search/**"]
  sources:
    paths: ["server/waypost/sources/**"]
  index:
    paths: ["server/waypost/index/**"]
  access:
    paths: ["server/waypost/access/**"]
  config:
    paths: ["server/waypost/config/**", "config/waypost.schema.json", "config/examples/**"]
  render:
    paths: ["server/waypost/render/**"]
  model:
    paths: ["server/waypost/model/**"]
  workspace:
    summary: The library's facade, with no protocol and no printing
    paths: ["server/waypost/workspace.py"]
    entry: ["server/waypost/workspace.py#Workspace"]

risks:
  permission:
    summary: Decides what may leave the repository
    paths: ["server/waypost/access/**", "server/waypost/config/{reading,settings,trust,validation}.py"]

goals:
  change:
    rules: [docs/architecture.md, docs/contributing.md]
    checks: [tests]

checks:
  tests: pytest -q
