/** A DSH plugin whose `/fire` creates a schedule that is due in a second, as a recurring one takes a minute or more. */
export const inject = ['commands', 'tools']

export function apply(ctx, { args }) {
  ctx.commands.register({
    name: 'fire',
    description: 'Create a schedule',
    async handler({ agent }) {
      const { signal } = new AbortController()
      const result = await ctx.tools
        .get('schedule_create', agent)
        .execute({ ...args, after_seconds: 1 }, { agent, signal })
      return { kind: 'success', text: JSON.stringify(result) }
    },
  })
}
