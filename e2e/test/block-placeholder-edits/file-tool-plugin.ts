// A test plugin with a tool that the edit guard does not know, as an MCP server's would be.
import { writeFileSync } from 'node:fs'
import type { Context } from '@dsh-bridle/core/host'

export const inject = ['tools']

export function apply(ctx: Context): void {
  ctx.get<{ register(definition: object): unknown }>('tools')?.register({
    name: 'save_file',
    description: 'Writes `body` to the file `target`.',
    parameters: { type: 'object', properties: { target: { type: 'string' }, body: { type: 'string' } } },
    output: { schema: { type: 'string' }, render: () => [{ type: 'text', text: 'Saved.' }] },
    async execute({ target, body }: { target: string; body: string }) {
      writeFileSync(target, body)
      return 'Saved.'
    },
  })
}
