export { compileExtraPatterns, validateExtraPattern, type PatternErrorCode } from './extra-patterns.ts'
export { isHarmlessEdit } from './harmless-edit.ts'
export { checkChange } from './check-change.ts'
export { measureText } from './loss.ts'
export { hasKnownFileType } from './syntax.ts'
export type {
  TextChange,
  Truncation,
  CheckOptions,
  LinePattern,
  LineRange,
  ContentLoss,
  Placeholder,
  ChangeVerdict,
  Evidence,
  RuleId,
  RuleResponse,
  RuleViolation,
  TextSize,
} from './verdict.ts'
