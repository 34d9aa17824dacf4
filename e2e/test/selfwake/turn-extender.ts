/** A DSH plugin that steers every turn but the first each time it would stop. */
export function apply(ctx) {
  ctx.on('agent/turn-stopping', ({ agent, turn }) => {
    const source =
      agent.session.header.version >= 4 ? { kind: 'plugin:turn-extender' } : { kind: 'plugin', plugin: 'turn-extender' }
    if (turn > 1)
      agent.steer({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text: 'Go on.' }], source })
  })
}
