import type { ShellDialect } from '../tools.ts'
import { LIMITS } from '../operations.ts'
import type { ShellCommand, ShellWord } from './script.ts'

/** The statically known output of one command. */
export interface CommandOutput {
  /** Its stdout; `undefined` if known only at run time. */
  readonly text?: ShellWord | undefined
  /** The files that it writes without a redirection, as `tee` does. */
  readonly fileWrite?: {
    readonly paths: readonly ShellWord[]
    readonly text: ShellWord | undefined
    readonly append: boolean
  }
}

type OutputEvaluator = (args: readonly ShellWord[], input: ShellWord | undefined) => CommandOutput

const EMPTY_OUTPUT: CommandOutput = { text: { text: '', isLiteral: true } }
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\' }

const decodeEscapes = (text: string) => text.replace(/\\([ntr\\])/g, (_, letter: string) => ESCAPES[letter] ?? letter)
const areAllLiteral = (words: readonly ShellWord[]) => words.every((word) => word.isLiteral)

const evaluateEcho: OutputEvaluator = (args) => {
  const firstOperandIndex = args.findIndex((arg) => !/^-[neE]+$/.test(arg.text))
  const words = firstOperandIndex < 0 ? [] : args.slice(firstOperandIndex)
  const hasOption = (option: string) =>
    args.slice(0, args.length - words.length).some((arg) => arg.text.includes(option))
  const line = words.map((word) => word.text).join(' ')
  return {
    text: {
      text: (hasOption('e') ? decodeEscapes(line) : line) + (hasOption('n') ? '' : '\n'),
      isLiteral: areAllLiteral(words),
    },
  }
}

/** Supports `%s`, `%b` and `%%`, the specifiers that models use to write file content. */
const evaluatePrintf: OutputEvaluator = (args) => {
  const [format, ...values] = args[0]?.text === '--' ? args.slice(1) : args
  if (!format || format.text === '-v' || /%(?![sb])/.test(format.text.replaceAll('%%', ''))) return {}
  const template = decodeEscapes(format.text)
  let text = ''
  let usedCount = 0
  do {
    text += template.replace(/%[sb%]/g, (specifier) => {
      const value = specifier === '%%' ? '%' : (values[usedCount++]?.text ?? '')
      return specifier === '%b' ? decodeEscapes(value) : value
    })
    // `format` is reused until all `values` are consumed.
    if (usedCount > 0 && template.length * usedCount > LIMITS.work) return {}
  } while (usedCount > 0 && usedCount < values.length)
  return { text: { text, isLiteral: areAllLiteral(args) } }
}

const evaluateTee: OutputEvaluator = (args, text) => {
  const append = args.some((arg) => /^(?:-[ip]*a[ip]*|--append)$/.test(arg.text))
  return { text, fileWrite: { paths: args.filter((arg) => !/^(?:-|>\()/.test(arg.text)), text, append } }
}

const BASH_EVALUATORS = new Map<string, OutputEvaluator>([
  ['', () => EMPTY_OUTPUT],
  [':', () => EMPTY_OUTPUT],
  ['true', () => EMPTY_OUTPUT],
  ['cat', (args, text) => (args.every((arg) => arg.text === '-') ? { text } : {})],
  ['echo', evaluateEcho],
  ['printf', evaluatePrintf],
  ['tee', evaluateTee],
])

/** Maps each parameter that takes a value to its role. PowerShell accepts any unambiguous prefix of a name. */
const VALUE_PARAMETERS = Object.entries({
  path: 'path',
  literalpath: 'path',
  filepath: 'path',
  value: 'value',
  inputobject: 'value',
  encoding: 'other',
  width: 'other',
  erroraction: 'other',
  ea: 'other',
})

function bindParameters(args: readonly ShellWord[]) {
  const namedArguments = new Map<string, ShellWord | undefined>()
  const switches: string[] = []
  const positionalArguments: ShellWord[] = []
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as ShellWord
    const [, name, inlineValue] = /^-([a-z]+)(?::(.*))?$/i.exec(arg.text) ?? []
    const role = name && VALUE_PARAMETERS.find(([parameter]) => parameter.startsWith(name.toLowerCase()))?.[1]
    if (role) namedArguments.set(role, inlineValue ? { ...arg, text: inlineValue } : args[++index])
    else if (name) switches.push(name.toLowerCase())
    else positionalArguments.push(arg)
  }
  const hasOption = (option: string) => switches.some((name) => option.startsWith(name))
  return {
    path: namedArguments.get('path') ?? positionalArguments.shift(),
    value: namedArguments.get('value'),
    positionalArguments,
    hasOption,
  }
}

const appendNewline = (word: ShellWord | undefined) => word && { ...word, text: `${word.text}\n` }

function createCmdletEvaluator({
  isAppend,
  hasPositionalValue,
}: {
  isAppend: boolean
  hasPositionalValue: boolean
}): OutputEvaluator {
  return (args, input) => {
    const { path, value, positionalArguments, hasOption } = bindParameters(args)
    if (!path || hasOption('whatif') || hasOption('noclobber')) return {}
    const valueArgument = value ?? (hasPositionalValue ? positionalArguments.shift() : undefined)
    // Remaining positional arguments are part of a list or an expression, so the content is unknown.
    const content =
      hasPositionalValue && positionalArguments.length > 0 ? undefined : (appendNewline(valueArgument) ?? input)
    const text = content && hasOption('nonewline') ? { ...content, text: content.text.slice(0, -1) } : content
    return { fileWrite: { paths: [path], text, append: isAppend || hasOption('append') } }
  }
}

const evaluateWriteOutput: OutputEvaluator = (args) => (args.length === 1 ? { text: appendNewline(args[0]) } : {})
const evaluateAddContent = createCmdletEvaluator({ isAppend: true, hasPositionalValue: true })
const evaluateOutFile = createCmdletEvaluator({ isAppend: false, hasPositionalValue: false })

const POWERSHELL_EVALUATORS = new Map<string, OutputEvaluator>([
  ['write-output', evaluateWriteOutput],
  ['echo', evaluateWriteOutput],
  ['set-content', createCmdletEvaluator({ isAppend: false, hasPositionalValue: true })],
  ['add-content', evaluateAddContent],
  ['ac', evaluateAddContent],
  ['out-file', evaluateOutFile],
  ['tee-object', evaluateOutFile],
  ['tee', evaluateOutFile],
])

export function evaluateOutput(
  { name, args }: ShellCommand,
  input: ShellWord | undefined,
  dialect: ShellDialect,
): CommandOutput {
  return (dialect === 'bash' ? BASH_EVALUATORS : POWERSHELL_EVALUATORS).get(name)?.(args, input) ?? {}
}
