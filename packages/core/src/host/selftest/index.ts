export type { Selftest, SelftestCase } from './run.ts'
