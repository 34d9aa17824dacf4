packages:
  - packages/*

allowBuilds:
  esbuild: false

minimumReleaseAgeExclude:
  - zod@4.7.4

# scripts/toolchain.js installs before each command; a second install here would repeat every build.
# Unpatched, importing it would add signal listeners to DSH and replace functions of `process` and `fs`.
patchedDependencies:
  proper-lockfile@4.1.2: patches/proper-lockfile.patch

verifyDepsBeforeRun: false
