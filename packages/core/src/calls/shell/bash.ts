import type * as Bash from 'unbash'
import { forEachChild, parse } from 'unbash'
import { createBudget, LIMITS, LimitExceededError } from '../operations.ts'
import { checkParseCost } from './bash-cost.ts'
import { stripWrappers } from './programs.ts'
import {
  type ShellCommand,
  type CommandSpan,
  toFileContent,
  type OutputRedirection,
  type ShellScope,
  type ShellWord,
} from './script.ts'

/** The state that a node inherits from its ancestors. */
interface VisitContext {
  readonly depth: number
  readonly scope: ShellScope
  readonly conditional: boolean
  readonly isBackground?: boolean
  readonly branch?: CommandSpan | undefined
  readonly input?: ShellCommand['input']
  /** Collects the commands whose stdout is connected to the next `|`. */
  readonly pipe?: ShellCommand[] | undefined
  /** The redirections of an enclosing `{ …; } > file`. */
  readonly outputs: readonly OutputRedirection[]
}

const SHELLS = new Set(['bash', 'sh', 'dash', 'zsh'])
const TEST_PROGRAMS = new Set(['[', 'test', 'grep'])
const BRANCH_NODE_TYPES = new Set(['If', 'Case', 'For', 'ArithmeticFor', 'While', 'Select', 'Function'])

function isLiteral(part: Bash.WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isLiteral)
  return part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted'
}

function toWord(word: Bash.CommandArgument): ShellWord {
  if (word.type === 'Assignment') return { text: word.text, isLiteral: false }
  // A quoted tilde is a directory named `~`, not the home directory.
  const hasQuotedTilde = word.value.startsWith('~/') && !word.text.startsWith('~')
  return { text: word.value, isLiteral: !hasQuotedTilde && (word.parts?.every(isLiteral) ?? true) }
}

function getHeredocText({ operator, delimiter, body }: Bash.HereDoc): ShellWord {
  const text = operator === '<<-' ? body.text.replace(/(?<=^|\n)\t+/g, '') : body.text
  if (delimiter?.quoted) return { text, isLiteral: true }
  return toFileContent({
    text: text.replace(/\\(?:([$`\\])|\n)/g, '$1'),
    isLiteral: body.parts?.every(isLiteral) ?? true,
  })
}

function applyRedirections(redirects: readonly Bash.Redirection[], context: VisitContext): VisitContext {
  let { input } = context
  const localOutputs: OutputRedirection[] = []
  let redirectsStdout = false
  for (const redirection of redirects) {
    if (redirection.type === 'HereDoc') input = getHeredocText(redirection)
    else if (redirection.target) {
      const word = toWord(redirection.target)
      if (redirection.type === 'HereString') input = { ...word, text: `${word.text}\n` }
      else if (redirection.operator.startsWith('<')) input = undefined
      else {
        const isStdout =
          !redirection.descriptor ||
          (redirection.descriptor.type === 'FileDescriptor' && redirection.descriptor.value === 1)
        const isDescriptorTarget = redirection.operator === '>&' && /^(?:\d+-?|-)$/.test(word.text)
        const isProcessTarget = redirection.target.parts?.[0]?.type === 'ProcessSubstitution'
        redirectsStdout ||= isStdout
        if (!isDescriptorTarget && !isProcessTarget)
          localOutputs.push({ path: word, append: redirection.operator.endsWith('>>'), isStdout })
      }
    }
  }
  if (redirectsStdout) return { ...context, input, outputs: localOutputs, pipe: undefined }
  return { ...context, input, outputs: [...context.outputs, ...localOutputs] }
}

/** Flattens a syntax tree into its commands. The nesting limit bounds the recursion. */
class CommandCollector {
  readonly commands: ShellCommand[] = []
  readonly #consumeBudget = createBudget('script-length')

  visitSource(text: string, context: VisitContext): void {
    this.#consumeBudget(text.length)
    checkParseCost(text)
    this.#visitScript(parse(text), context)
  }

  #visitScript(script: Bash.ParsedScript | undefined, context: VisitContext): void {
    if (script?.errors?.some(({ message }) => message.includes('nesting')))
      throw new LimitExceededError('script-nesting')
    for (const statement of script?.commands ?? []) this.#visitNode(statement, context)
  }

  #visitNode(node: Bash.SyntaxNode, context: VisitContext): void {
    if (context.depth > LIMITS['script-nesting']) throw new LimitExceededError('script-nesting')
    switch (node.type) {
      case 'Command':
        return this.#visitCommand(node, context)
      case 'Statement': {
        const innerContext = node.background
          ? { ...context, scope: { parent: context.scope }, isBackground: true }
          : context
        return forEachChild(node, (child) => this.#visitNode(child, innerContext))
      }
      case 'Pipeline':
        return this.#visitPipeline(node, context)
      case 'AndOr':
        return this.#visitAndOr(node, context)
      case 'Redirected':
        return this.#visitRedirected(node, context)
      case 'CommandExpansion':
      case 'ArithmeticCommandExpansion':
      case 'ProcessSubstitution':
        this.#consumeBudget(node.text.length)
        return this.#visitScript(node.script, {
          ...createSubshellContext(context),
          input: undefined,
          outputs: [],
          pipe: undefined,
        })
      case 'ParameterExpansion':
      case 'ArithmeticExpansion':
      case 'BraceExpansion':
      case 'ExtendedGlob':
      case 'ArithmeticCommand':
        // These nodes rarely contain commands, and expanding them rescans their text at every nesting level.
        return
      case 'Subshell':
        return this.#visitNode(node.body, createSubshellContext(context))
      default: {
        const conditional = context.conditional || BRANCH_NODE_TYPES.has(node.type)
        const isNested = node.type === 'BraceGroup' || node.type === 'TestGroup' || BRANCH_NODE_TYPES.has(node.type)
        const innerContext = isNested ? { ...context, conditional, depth: context.depth + 1 } : context
        forEachChild(node, (child) => {
          if (!BRANCH_NODE_TYPES.has(node.type)) return this.#visitNode(child, innerContext)
          const branch = { end: 0 }
          this.#visitNode(child, { ...innerContext, branch })
          branch.end = this.commands.length
        })
      }
    }
  }

  #visitCommand(node: Bash.Command, context: VisitContext, dependents?: CommandSpan): void {
    forEachChild(node, (child) => this.#visitNode(child, context))
    const { name, program, args } = stripWrappers(node.name ? [node.name, ...node.args].map(toWord) : [])
    const commandContext = applyRedirections(node.redirects, context)
    const { input, outputs, scope, conditional, branch, isBackground } = commandContext
    const heredoc = input && 'text' in input ? input : undefined
    if (heredoc && heredoc === context.input) this.#consumeBudget(heredoc.text.length)
    const inlineScript = /^-[a-z]{0,9}c$/.test(args[0]?.text ?? '') ? args[1] : undefined
    const script = SHELLS.has(name) && (args.length === 0 ? heredoc : inlineScript)
    if (script)
      return this.visitSource(
        script.text,
        this.#openOutputs({ ...createSubshellContext(commandContext), input: inlineScript && input }),
      )
    const command = { name, program, args, input, outputs, scope, conditional, branch, dependents, isBackground }
    this.commands.push(command)
    commandContext.pipe?.push(command)
  }

  #visitPipeline({ commands }: Bash.Pipeline, context: VisitContext): void {
    let { input } = context
    for (const [index, member] of commands.entries()) {
      const scope = commands.length > 1 ? { parent: context.scope } : context.scope
      const pipe: ShellCommand[] = []
      this.#visitNode(member, { ...context, scope, input, ...(index < commands.length - 1 && { outputs: [], pipe }) })
      input = pipe
    }
  }

  #visitAndOr({ commands, operators }: Bash.AndOr, context: VisitContext): void {
    const branch = { end: 0 }
    let dependents = { end: 0 }
    let innerContext = context
    for (const [index, member] of commands.entries()) {
      if (member.type === 'Command' && operators[index] === '&&') this.#visitCommand(member, innerContext, dependents)
      else this.#visitNode(member, innerContext)
      dependents.end = this.commands.length
      branch.end = this.commands.length
      if (operators[index] === '||') dependents = { end: 0 }
      const isTest = member.type === 'TestCommand' || TEST_PROGRAMS.has(this.commands.at(-1)?.name ?? '')
      if (isTest || operators[index] === '||') innerContext = { ...context, conditional: true, branch }
    }
  }

  #visitRedirected(node: Bash.Redirected, context: VisitContext): void {
    this.#visitNode(node.command, this.#openOutputs(applyRedirections(node.redirects, context)))
  }

  /** Opens a group's output files once; each command in the group then appends to them. */
  #openOutputs(context: VisitContext): VisitContext {
    const { outputs, scope, conditional } = context
    if (outputs.length > 0) this.commands.push({ name: '', args: [], outputs, scope, conditional })
    const lastStdout = outputs.findLast((output) => output.isStdout)
    return { ...context, outputs: lastStdout ? [{ ...lastStdout, append: true }] : [] }
  }
}

function createSubshellContext(context: VisitContext): VisitContext {
  return { ...context, depth: context.depth + 1, scope: { parent: context.scope } }
}

export function parseBash(source: string): ShellCommand[] {
  const collector = new CommandCollector()
  try {
    collector.visitSource(source, { depth: 0, scope: {}, conditional: false, outputs: [] })
  } catch (error) {
    // The parser's depth limit does not cover some constructs, such as a `coproc` chain, which overflow the stack.
    throw error instanceof RangeError ? new LimitExceededError('script-nesting') : error
  }
  return collector.commands
}
