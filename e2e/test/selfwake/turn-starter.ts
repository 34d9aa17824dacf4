/** A DSH plugin whose command `/start-turn <text>` starts a turn without a human message, as a schedule does. */
export const inject = ['commands']

export function apply(ctx) {
  ctx.commands.register({
    name: 'start-turn',
    description: 'Starts a turn',
    input: { hint: '<text>' },
    handler({ agent, rawInput: text }) {
      const source =
        agent.session.header.version >= 4 ? { kind: 'plugin:turn-starter' } : { kind: 'plugin', plugin: 'turn-starter' }
      agent.followup({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source })
      return { kind: 'success', text: 'Started.' }
    },
  })
}
