import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createBashReply, HOST, PLUGINS, createSandbox, waitUntil } from '../../harness/index.ts'

// DSH 0.2's watcher waits until a file has been unchanged for 2 s.
const RELOAD_COUNT = HOST === '0.1' ? 200 : 5

const createConfigs = (reloadIndex) => ({
  'loop-guard': { maxCallsPerTurn: 1000 + reloadIndex },
  'block-placeholder-edits': { minLinesForShrink: 1000 + reloadIndex },
  selfwake: { intervalMinutes: 1000 + reloadIndex },
})

test(`${RELOAD_COUNT} config reloads during a turn lose no count and leak no listener, timer or handle`, async () => {
  const sandbox = await createSandbox({
    plugins: createConfigs(0),
    rows: [{ insert: [{ id: 'resource-counter', name: join(import.meta.dirname, 'resource-counter.ts') }] }],
  })
  const web = await sandbox.startWeb()
  async function reload(reloadIndex) {
    const hasNewValue = (form) => JSON.stringify(form.fields).includes(String(1000 + reloadIndex))
    sandbox.configurePlugins(createConfigs(reloadIndex))
    // DSH 0.1's watcher drops a change that follows another within 50 ms, so the file is written until it is seen.
    await waitUntil(`reload ${reloadIndex}`, async () => {
      if (HOST === '0.1') sandbox.configurePlugins(createConfigs(reloadIndex))
      const results = await Promise.all(
        PLUGINS.map((plugin) => web.callEndpoint(plugin, 'settings').then(hasNewValue, () => false)),
      )
      return results.every(Boolean)
    })
  }

  const snapshots = {}
  sandbox.model.script = async ({ index }) => {
    if (index === 2) {
      await reload(1)
      snapshots.before = await web.callEndpoint('resource-counter', 'count')
      for (let reloadIndex = 2; reloadIndex <= RELOAD_COUNT + 1; reloadIndex++) await reload(reloadIndex)
      // Each plugin's one-off startup timers expire; the timers for wakes, alerts and backup pruning remain.
      snapshots.after = await waitUntil('only those timers are active', async () => {
        const snapshot = await web.callEndpoint('resource-counter', 'count')
        return snapshot.activeResources.length === 3 && snapshot
      })
    }
    return createBashReply('echo same')
  }
  const sessionId = await web.createSession()
  await web.sendMessage(sessionId, 'Work.')
  await expect.poll(() => sandbox.readEvents('turn/end'), { timeout: 500_000 }).toHaveLength(1)

  expect(snapshots.after.createdCount - snapshots.before.createdCount).toBeGreaterThanOrEqual(RELOAD_COUNT)
  expect(snapshots.after).toEqual({
    ...snapshots.before,
    createdCount: snapshots.after.createdCount,
    activeResources: ['Timeout', 'Timeout', 'Timeout'],
  })
  const results = sandbox.model.requests.at(-1).messages.filter(({ role }) => role === 'tool')
  expect(results.filter(({ content }) => content === 'same\n')).toHaveLength(4)
  for (const plugin of PLUGINS) expect(web.process.stderr).not.toContain(plugin)
}, 600_000)
