import { applyHunks } from './patch.ts'
import {
  createBudget,
  type LimitExceeded,
  type ConsumeBudget,
  type FileOperation,
  runWithinLimits,
} from './operations.ts'

/** A file's state before the call. Equivalent paths must map to the same object. */
export interface OriginalFile {
  readonly exists: boolean
  /** `undefined` if the file does not exist or exceeds the read limit. */
  readonly text?: string | undefined
}

/**
 * - `whole`: `after` is the complete new content, given literally by the call.
 * - `partial`: the call overwrites the file, but `after` is incomplete or the write is conditional.
 * - `targeted`: the call modifies part of the file and preserves the remainder.
 */
export type ChangeExtent = 'whole' | 'partial' | 'targeted'

export interface FileChange<File> {
  /** `undefined` if `path` is unresolved. */
  readonly file: File | undefined
  /** The path as given in the call. */
  readonly path: string
  /** `undefined` for a new file or an overwritten unread file. For an edit of an unread file, the replaced fragment. */
  readonly before: string | undefined
  readonly after: string
  readonly extent: ChangeExtent
}

interface PendingChange<File> {
  file: File | undefined
  path: string
  before: string | undefined
  /** `undefined` until an operation writes to the file. */
  after?: string | undefined
  extent: ChangeExtent
}

const normalizeLineEndings = (text: string) => text.replaceAll('\r\n', '\n')
export const hasKnownContent = (operation: FileOperation) =>
  !['write-unknown-content', 'move', 'copy', 'write-unresolved-path'].includes(operation.kind)

/**
 * Returns the paths that `computeFileChanges` needs: those with known content, then their move or copy destinations.
 */
export function getWrittenPaths(operations: readonly FileOperation[]): string[] {
  const writtenPaths = new Set(operations.filter(hasKnownContent).map((operation) => operation.path))
  const destinations = operations.flatMap((operation) =>
    'destination' in operation && writtenPaths.has(operation.path) ? [operation.destination] : [],
  )
  return [...new Set([...writtenPaths, ...destinations])]
}

function applyReplacement(
  text: string,
  operation: Extract<FileOperation, { kind: 'replace' }>,
  consumeBudget: ConsumeBudget,
): string | undefined {
  const [oldText, newText] = operation.isVerbatim
    ? [operation.oldText, operation.newText]
    : [normalizeLineEndings(operation.oldText), normalizeLineEndings(operation.newText)]
  const segments = text.split(oldText, operation.replacesAll ? undefined : 3)
  if (segments.length < 2 || (segments.length > 2 && !operation.replacesAll)) return undefined
  consumeBudget((segments.length - 2) * Math.max(newText.length - oldText.length, 0))
  return segments.join(newText)
}

function applyInsertion(
  text: string,
  { afterLine, text: insertedText }: Extract<FileOperation, { kind: 'insert' }>,
): string | undefined {
  if (!Number.isInteger(afterLine) || afterLine < 0) return undefined
  let offset = 0
  for (let line = 1; line <= afterLine; line++) {
    offset = text.indexOf('\n', offset) + 1
    if (offset === 0) return line === afterLine ? `${text}\n${insertedText}` : undefined
  }
  return `${text.slice(0, offset)}${insertedText}\n${text.slice(offset)}`
}

type EditOperation = Extract<FileOperation, { kind: 'replace' | 'insert' | 'patch' }>

/** Returns the old and new text of `operation`, which substitute for the content of an unread file. */
function getEditFragments(operation: EditOperation): [before: string, after: string] {
  if (operation.kind === 'replace') return [operation.oldText, operation.newText]
  if (operation.kind === 'insert') return ['', operation.text]
  return [
    operation.hunks.flatMap((hunk) => hunk.oldLines).join('\n'),
    operation.hunks.flatMap((hunk) => hunk.newLines).join('\n'),
  ]
}

/** Leaves `change` unmodified if `operation` does not apply; DSH reports that error itself. */
function applyEdit(change: PendingChange<OriginalFile>, operation: EditOperation, consumeBudget: ConsumeBudget): void {
  const shouldNormalize = operation.kind === 'patch' || (operation.kind === 'replace' && !operation.isVerbatim)
  if (shouldNormalize && change.after === undefined) change.before &&= normalizeLineEndings(change.before)
  const text = change.after ?? change.before
  if (text === undefined) {
    if (change.file?.exists) [change.before, change.after] = getEditFragments(operation)
  } else if (operation.kind === 'patch') change.after = applyHunks(text, operation.hunks, consumeBudget) ?? change.after
  else
    change.after =
      (operation.kind === 'replace'
        ? applyReplacement(text, operation, consumeBudget)
        : applyInsertion(text, operation)) ?? change.after
}

function applyOperation(
  change: PendingChange<OriginalFile>,
  operation: FileOperation,
  consumeBudget: ConsumeBudget,
): void {
  switch (operation.kind) {
    case 'write':
      change.after = operation.text
      change.extent = operation.isExact ? 'whole' : 'partial'
      return
    case 'create':
      if (!change.file?.exists) applyOperation(change, { ...operation, kind: 'write', isExact: true }, consumeBudget)
      return
    case 'append':
      change.after = (change.after ?? change.before ?? '') + operation.text
      if (change.extent === 'whole' && !operation.isExact) change.extent = 'partial'
      return
    case 'write-unknown-content':
      if (operation.append && change.extent === 'targeted') return
      change.extent = 'partial'
      if (!operation.append) change.after = ''
      return
    case 'replace':
    case 'insert':
    case 'patch':
      return applyEdit(change, operation, consumeBudget)
  }
}

function createUnresolvedChange({
  path,
  text,
  append,
}: Extract<FileOperation, { kind: 'write-unresolved-path' }>): PendingChange<never> {
  return { file: undefined, path, before: undefined, after: text, extent: append ? 'targeted' : 'partial' }
}

/** Applies `operations` to the content of `files`, and returns each file's net change. */
export function computeFileChanges<File extends OriginalFile>(
  operations: readonly FileOperation[],
  files: ReadonlyMap<string, File>,
): FileChange<File>[] | LimitExceeded {
  const consumeBudget = createBudget('work')
  const changes: PendingChange<File>[] = []
  const changesByFile = new Map<File | string, PendingChange<File>>()

  function startChange(path: string, file: File | undefined): PendingChange<File> {
    const change: PendingChange<File> = { file, path, before: file?.text, extent: 'targeted' }
    changes.push(change)
    changesByFile.set(files.get(path) ?? path, change)
    return change
  }
  const getChange = (path: string) => changesByFile.get(files.get(path) ?? path) ?? startChange(path, files.get(path))

  function applyTransfer({
    kind,
    path,
    destination: destinationPath,
  }: Extract<FileOperation, { destination: string }>): void {
    const [source, destination] = [getChange(path), getChange(destinationPath)]
    // Writing a temporary file and moving it to `destination` overwrites `destination`.
    const isOverwrite = source.after !== undefined && source.extent !== 'targeted' && destination.file?.exists
    if (isOverwrite) Object.assign(destination, { after: source.after, extent: source.extent })
    if (kind === 'copy' || source === destination) return
    if (isOverwrite) source.after = undefined
    else
      changesByFile.set(files.get(destinationPath) ?? destinationPath, Object.assign(source, { path: destinationPath }))
    // The original content is now at `destinationPath`, so a later write to `path` creates a new file.
    startChange(path, undefined)
  }

  return runWithinLimits(() => {
    for (const operation of operations) {
      if (operation.kind === 'write-unresolved-path') changes.push(createUnresolvedChange(operation))
      else if ('destination' in operation) applyTransfer(operation)
      else applyOperation(getChange(operation.path), operation, consumeBudget)
    }
    return changes.flatMap(({ after, ...change }) =>
      after === undefined || (after === '' && change.extent === 'partial') ? [] : [{ ...change, after }],
    )
  })
}
