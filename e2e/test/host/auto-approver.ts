// A DSH plugin that requests approval of each command that contains "ask", and grants it.
// With `asksQuestion`, it first asks the user a question, and answers it.
export function apply(ctx, { asksQuestion }) {
  ctx.on('tools/pre-execute', async ({ agent, arguments: args }, next) => {
    if (!args.command?.includes('ask')) return next()
    if (asksQuestion) await ctx.get('userQuestions').ask({ agent, questions: [{ id: 'run', question: 'Run it?' }] })
    return { kind: 'ask' }
  })
  ctx.on('approval/request', async () => 'allowed-once', { prepend: true })
  ctx.on('user-questions/request', async () => ({ answers: [{ id: 'run', selected: [], custom: 'Yes.' }] }), {
    prepend: true,
  })
}
