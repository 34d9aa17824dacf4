export { type CliCommand, type CliContext, type CliResult, runCommandLine } from './run.ts'
