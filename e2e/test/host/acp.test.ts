import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { createBashReply, createReplyScript, createSandbox, createToolReply, HOST } from '../../harness/index.ts'
import {
  CART,
  createCartWrite,
  createDelegatingScript,
  createDelegationReply,
  createGuardedSandbox,
  ELIDED,
  PLUGIN,
  READ_CART,
  SHRUNK,
} from '../block-placeholder-edits/fixture.ts'
import { createGuardOptions, createLoopingScript, READ_A, SUMMARY } from '../loop-guard/scripts.ts'

const readLinkedFile = (text, label) => readFileSync(new RegExp(`${label}: (.+)`).exec(text)[1], 'utf8')

/** A script whose output the guard sees only on disk. */
const REVERTED_COMMAND = createBashReply(
  `python3 - <<'EOF'\nimport os\nopen(os.path.join('src', 'cart.js'), 'w').write('''${ELIDED}''')\nEOF`,
)

describe.runIf(HOST === '0.2')('in an editor', () => {
  test("an approval's reason precedes its prompt, a backup's location is text, and a patch applies after a restart", async () => {
    const sandbox = await createGuardedSandbox([], { mode: 'ask' })
    let editor = await sandbox.startAcp()
    async function runScript(script) {
      sandbox.writeFile('src/cart.js', CART)
      sandbox.model.script = script
      return editor.runTurn(await editor.createSession(sandbox.workspace), 'Trim the cart.')
    }
    const createShrinkScript = () => createReplyScript(READ_CART, { text: 'Trimming.', ...createCartWrite(SHRUNK) })

    const rejected = await runScript(createShrinkScript())
    expect(rejected.textsBeforePermission).toEqual([
      expect.stringMatching(/^Trimming\.\n\nsrc\/cart\.js would shrink .* lose 44 non-blank lines/),
    ])
    expect(sandbox.readFile('src/cart.js')).toBe(CART)

    editor.permissionOptionId = 'allow-once'
    const approved = await runScript(createShrinkScript())
    expect(approved.text).toContain('flagged a change to src/cart.js: 44 lines lost')
    expect(readLinkedFile(approved.text, 'Backup of the previous version')).toBe(CART)
    expect(sandbox.readFile('src/cart.js')).toBe(SHRUNK)

    editor.permissionOptionId = 'reject-once'
    const reverted = await runScript(createReplyScript(READ_CART, REVERTED_COMMAND))
    expect(reverted.textsBeforePermission).toEqual([expect.stringContaining('the change was reverted')])
    expect(readLinkedFile(reverted.text, 'The rejected version')).toBe(ELIDED)
    expect(sandbox.readFile('src/cart.js')).toBe(CART)

    const subagentReplies = [READ_CART, createCartWrite(SHRUNK), createCartWrite(SHRUNK)]
    const delegated = await runScript(createDelegatingScript([createDelegationReply()], subagentReplies))
    expect(readLinkedFile(delegated.text, 'Backup of the previous version')).toBe(CART)
    expect(JSON.stringify([sandbox.readEvents(), sandbox.model.requests])).not.toContain('flagged a change')

    sandbox.configurePlugins({ [PLUGIN]: { mode: 'deny' } })
    await editor.process.dispose()
    editor = await sandbox.startAcp()
    expect((await runScript(createShrinkScript())).textsBeforePermission).toEqual([])
    expect(sandbox.readFile('src/cart.js')).toBe(CART)
    expect(editor.process.stderr).toBe('')
  })

  test("a stop's reason is text, also for a goal and a subagent, and the conversation continues", async () => {
    const sandbox = await createSandbox({ ...createGuardOptions(), script: createLoopingScript() })
    const editor = await sandbox.startAcp()
    const sessionId = await editor.createSession(sandbox.workspace)
    const reasonPattern = /loop-guard ended this turn: .*read a\.txt.* got the same result/g

    const stopped = await editor.runTurn(sessionId, 'Read it.')
    expect(stopped).toMatchObject({ stopReason: 'end_turn', text: expect.stringMatching(`^${SUMMARY}\n\nloop-guard`) })
    expect(stopped.text.match(reasonPattern)).toHaveLength(1)

    const goalReplies = [createToolReply('create_goal', { objective: 'Read a.txt' })]
    sandbox.model.script = createLoopingScript(() => goalReplies.shift() ?? READ_A)
    expect((await editor.runTurn(sessionId, 'Set a goal.')).text.match(reasonPattern)).toHaveLength(1)
    expect(sandbox.readEvents('goal/change')[0].data.operation).toBe('create')

    sandbox.model.script = createReplyScript({ text: 'Hello.' })
    expect(await editor.runTurn(sessionId, 'Hello?')).toMatchObject({ stopReason: 'end_turn', text: 'Hello.' })
    expect(sandbox.readEvents('turn/start')).toHaveLength(3)

    sandbox.model.script = createDelegatingScript([createDelegationReply()], Array(12).fill(READ_A))
    const delegated = await editor.runTurn(await editor.createSession(sandbox.workspace), 'Delegate.')
    expect(delegated.text).toMatch(/loop-guard: Stopped subagent .*read a\.txt/)
    expect(editor.process.stderr).toBe('')
  })
})
