export const inject = ['userQuestions']

/** A DSH plugin that asks the user a question, with no tool call, before a turn ends. */
export function apply(ctx) {
  ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
    await ctx.userQuestions.ask({ agent, signal, questions: [{ id: 'deploy', question: 'Deploy it?' }] })
  })
}
