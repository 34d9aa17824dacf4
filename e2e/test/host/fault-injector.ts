// A DSH plugin that mounts the three plugins from source and makes one selected listener throw.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Host } from '../../../packages/core/src/host/host.ts'
import { PLUGINS } from '../../harness/sandbox.ts'

const plugins = await Promise.all(
  PLUGINS.map(async (name) => (await import(`../../../packages/${name}/src/plugin.ts`)).default),
)

/** In DSH's home, the file `target` selects "<plugin> <event> before|after"; `listeners` lists all listeners. */
export function apply(ctx, configs) {
  const targetPath = join(process.env.DSH_HOME, 'target')
  const listenerNames = new Set()
  let currentPluginName
  function injectFault(event, listener, isListener = true) {
    const name = `${currentPluginName} ${event}`
    if (isListener) listenerNames.add(name)
    const throwIfTargeted = (phase) => {
      if (readFileSync(targetPath, 'utf8') === `${name} ${phase}`) throw new Error('injected')
    }
    const completeListener = (result) => {
      throwIfTargeted('after')
      return result
    }
    return (...args) => {
      throwIfTargeted('before')
      const result = listener(...args)
      return result instanceof Promise ? result.then(completeListener) : completeListener(result)
    }
  }

  const { on, onSessionEvent, registerHook, onStream, registerCommand, registerEndpoints, catchErrors } = Host.prototype
  Object.assign(Host.prototype, {
    on(event, listener) {
      on.call(this, event, injectFault(event, listener))
    },
    onSessionEvent(types, listener) {
      onSessionEvent.call(this, types, injectFault('session/event', listener))
    },
    registerHook(event, listener, options) {
      registerHook.call(this, event, injectFault(event, listener), options)
    },
    onStream(listener) {
      onStream.call(this, injectFault('llm/stream', listener))
    },
    registerCommand(definition) {
      registerCommand.call(this, { ...definition, run: injectFault('request', definition.run, false) })
    },
    registerEndpoints(schemas, handlers) {
      const entries = Object.entries(handlers).map(([name, handler]) => [name, injectFault('request', handler, false)])
      registerEndpoints.call(this, schemas, Object.fromEntries(entries))
    },
    catchErrors(operation, run) {
      return catchErrors.call(this, operation, operation === 'tick' ? injectFault(operation, run, false) : run)
    },
  })
  for (const plugin of plugins) {
    currentPluginName = plugin.name
    plugin.apply(ctx, configs[plugin.name])
  }
  // An ordinary turn may change no tool.
  ctx.on('agent/status', () => ctx.emit('tools/change'))
  writeFileSync(join(process.env.DSH_HOME, 'listeners'), JSON.stringify([...listenerNames]))
}
