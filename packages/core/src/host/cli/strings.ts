import type { Localized } from '../../settings/index.ts'

const en = {
  usage: 'Usage: node index.js OPTION [--json]',
  selftest: 'Check the rules and your settings',
  json: 'Print the result as JSON',
  help: 'Print this help',
  home: (home: string) => `DSH home: ${home}`,
  helpHint: 'Run "node index.js --help" for the options.',
  conflict: (options: string) => `These options cannot be combined: ${options}`,
  unexpectedArgument: (argument: string) => `Unexpected argument: ${argument}`,
}

const zh: typeof en = {
  usage: '用法：node index.js 选项 [--json]',
  selftest: '检查规则和你的设置',
  json: '以 JSON 输出结果',
  help: '显示本帮助',
  home: (home) => `DSH 主目录：${home}`,
  helpHint: '运行“node index.js --help”查看所有选项。',
  conflict: (options) => `这些选项不能同时使用：${options}`,
  unexpectedArgument: (argument) => `多余的参数：${argument}`,
}

export const STRINGS: Localized<typeof en> = { en, zh }
