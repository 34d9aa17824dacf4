// A DSH plugin that counts all listeners, and the timers and handles that the built plugins have created and not released.
import { createHook } from 'node:async_hooks'
import { serveEndpoints } from '../../../packages/core/src/host/rpc-server.ts'

const LONG_LIVED_RESOURCE_TYPE = /Timeout|FSEVENTWRAP|STATWATCHER|PROCESSWRAP|PIPEWRAP|TCPWRAP|SIGNALWRAP|MESSAGEPORT/
const PLUGIN_BUNDLE_PATH = /packages[/\\][\w-]+[/\\]dist[/\\]/

export const inject = ['connection']

export function apply(ctx) {
  const activeResources = new Map()
  let createdCount = 0
  createHook({
    init(id, type) {
      if (!LONG_LIVED_RESOURCE_TYPE.test(type) || !PLUGIN_BUNDLE_PATH.test(new Error().stack)) return
      activeResources.set(id, type)
      createdCount++
    },
    destroy: (id) => activeResources.delete(id),
  }).enable()
  const countResources = () => ({
    createdCount,
    activeResources: [...activeResources.values()],
    listeners: Object.fromEntries(Object.entries(ctx.events._hooks).map(([event, hooks]) => [event, hooks.length])),
    processListeners: process.eventNames().map((event) => process.listenerCount(event)),
  })
  serveEndpoints(ctx, 'resource-counter', new Map([['count', countResources]]), console.error)
}
