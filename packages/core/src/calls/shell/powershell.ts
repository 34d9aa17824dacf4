import { createBudget, LIMITS, LimitExceededError } from '../operations.ts'
import { type PowerShellToken, tokenizePowerShell } from './powershell-tokens.ts'
import { stripWrappers } from './programs.ts'
import type { ShellCommand, OutputRedirection, ShellScope, ShellWord } from './script.ts'

/** A command whose tokens are still being consumed. */
interface PendingCommand {
  words: ShellWord[]
  outputs: OutputRedirection[]
  /** The first word is a value, which PowerShell outputs, rather than a program name. */
  isValue: boolean
  conditional: boolean
  input?: ShellCommand[] | undefined
  redirect?: Extract<PowerShellToken, { kind: 'redirect' }> | undefined
  assignedVariable?: string | undefined
}

const KEYWORDS = new Set(['if', 'elseif', 'else', 'for', 'foreach', 'while', 'do', 'try', 'catch', 'finally', 'switch'])
const COMPUTED_WORD: ShellWord = { text: '(…)', isLiteral: false }

const createPendingCommand = (conditional: boolean): PendingCommand => ({
  words: [],
  outputs: [],
  isValue: false,
  conditional,
})
const getVariableName = (word: ShellWord) => (word.isLiteral ? '' : word.text.toLowerCase())

/** Parses statements, pipelines, strings and redirections. The only evaluated expression is a string variable. */
class PowerShellParser {
  readonly commands: ShellCommand[] = []
  readonly #enclosingCommands: PendingCommand[] = []
  readonly #consumeBudget = createBudget('script-length')
  readonly #scope: ShellScope = {}
  readonly #stringVariables = new Map<string, ShellWord>()
  #pending = createPendingCommand(false)

  consumeToken(token: PowerShellToken): void {
    const pending = this.#pending
    switch (token.kind) {
      case 'word':
        return this.#addWord(token.word, token.isQuoted)
      case 'redirect':
        pending.redirect = token
        return
      case 'assign':
        return this.#startAssignment(token.text)
      case 'pipe': {
        // The variable receives the pipeline's output, not the value of its first element.
        const { assignedVariable } = pending
        const input = this.finishCommand()
        if (assignedVariable) this.#stringVariables.delete(assignedVariable)
        this.#pending.input = input && [input]
        return
      }
      case 'end':
        this.finishCommand()
        return
      case 'open':
        if (this.#enclosingCommands.push(pending) > LIMITS['script-nesting'])
          throw new LimitExceededError('script-nesting')
        this.#pending = createPendingCommand(pending.conditional || token.text === '{')
        return
      case 'close':
        this.finishCommand()
        this.#pending = this.#enclosingCommands.pop() ?? this.#pending
        return this.#addWord(COMPUTED_WORD, true)
    }
  }

  #addWord(word: ShellWord, isQuoted: boolean): void {
    const pending = this.#pending
    if (pending.redirect) {
      pending.outputs.push({ path: word, append: pending.redirect.append, isStdout: pending.redirect.stdout })
      pending.redirect = undefined
      return
    }
    if (pending.words.length === 0) pending.isValue = isQuoted || /^[$\d]/.test(word.text)
    pending.words.push(word)
  }

  #startAssignment(operator: string): void {
    const pending = this.#pending
    const [target] = pending.words
    if (!target || !pending.isValue) return this.#addWord({ text: operator, isLiteral: true }, false)
    if (operator === '+=') this.#stringVariables.delete(getVariableName(target))
    pending.assignedVariable = operator === '=' ? getVariableName(target) : undefined
    pending.words = []
  }

  finishCommand(): ShellCommand | undefined {
    const { words, outputs, isValue, conditional, input, assignedVariable } = this.#pending
    const resolveVariable = (word: ShellWord) => {
      const variableValue = this.#stringVariables.get(getVariableName(word))
      this.#consumeBudget(variableValue?.text.length ?? 0)
      return variableValue ?? word
    }
    const [firstWord] = words
    const value =
      assignedVariable && firstWord && isValue && words.length === 1 && !conditional
        ? resolveVariable(firstWord)
        : undefined
    const { name, program, args } = isValue
      ? { name: 'write-output', program: undefined, args: words.length === 1 ? words : [COMPUTED_WORD] }
      : stripWrappers(words)
    const command: ShellCommand = {
      name: KEYWORDS.has(name.toLowerCase()) ? '' : name.toLowerCase(),
      program,
      args: args.map(resolveVariable),
      outputs: outputs.map((output) => ({ ...output, path: resolveVariable(output.path) })),
      input,
      scope: this.#scope,
      conditional,
    }
    if (assignedVariable && value) this.#stringVariables.set(assignedVariable, value)
    else if (assignedVariable) this.#stringVariables.delete(assignedVariable)
    this.#pending = createPendingCommand(conditional)
    if (!firstWord && outputs.length === 0) return undefined
    this.commands.push(command)
    return command
  }
}

export function parsePowerShell(source: string): ShellCommand[] {
  const parser = new PowerShellParser()
  for (const token of tokenizePowerShell(source) ?? []) parser.consumeToken(token)
  parser.finishCommand()
  return parser.commands
}
