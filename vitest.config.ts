import { defineConfig } from 'vitest/config'

// The timeouts only catch a hang; speed is measured by `npm run bench`.
const realHost = { testTimeout: 240_000, hookTimeout: 240_000 }

// These unit tests run real commands with GNU options.
const exclude = process.platform === 'linux' ? [] : ['**/tracking/{commands,properties}.test.ts']

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'unit', include: ['packages/*/test/**/*.test.ts'], exclude, testTimeout: 60_000 } },
      ...['0.1', '0.2'].flatMap((version) => {
        const env = { BRIDLE_HOST: version }
        return [
          { test: { name: `e2e-${version}`, include: ['e2e/test/**/*.test.ts'], env, ...realHost } },
          { test: { name: `browser-${version}`, include: ['e2e/browser/**/*.test.ts'], env, ...realHost } },
        ]
      }),
    ],
  },
})
