# yaml-language-server: $schema=.comunicate/config.schema.json
# comunicate's policy. A change comes into force when a person runs `comunicate apply`.
# The package's .comunicaterc.example shows every key.

# What every agent may edit, unless another has claimed it.
open:
  - "**/package-lock.json"
  - "**/npm-shrinkwrap.json"
  - "**/pnpm-lock.yaml"
  - "**/yarn.lock"
  - "**/bun.lock"
  - "**/Cargo.lock"
  - "**/Gemfile.lock"
  - "**/composer.lock"
  - "**/go.sum"
  - "**/poetry.lock"
  - "**/uv.lock"

# No agent may force-push or delete these.
protectedBranches: [main, master]

# The team, and what each agent may edit without a claim. `comunicate create-agent <id>` gives one its token.
agents:
  # backend: { role: dev, domains: [src/api, src/models] }
  # frontend: { role: dev, domains: [src/web] }
  # devops: { domains: [deploy] }
