import type { Localized } from '../../settings/index.ts'

const en = {
  rules: (id: string) => `${id}: rules on built-in cases`,
  mismatch: (expected: string, actual: string) => `expected ${expected}, got ${actual}`,
  keyError: (key: string, message: string) => `${key}: ${message}`,
  passed: 'Self-test passed.',
  failed: (count: number) => `Self-test failed: ${count} problem${count === 1 ? '' : 's'}.`,
  files: (home: string) => `Files under ${home}`,
  checkedHome: (home: string, source: string) => `DSH home checked: ${home} (${source})`,
  homeSources: {
    environment: 'from DSH_HOME',
    installation: 'where this plugin is installed',
    default: 'the default; set DSH_HOME to check another',
  },
  noFiles: 'no cordis.patch.yml and no saved settings',
  profile: (name: string) => `Settings in profile ${name}`,
  noProfile: 'Settings (not installed in any profile yet)',
  notInstalled: (profile: string) => `not installed in profile ${profile}`,
  disabled: 'the row is disabled, so the plugin does not run',
  fromPatch: (file: string) => `from ${file}`,
  saved: (savedFile: string) => `saved in ${savedFile}`,
  overrides: (savedFile: string, file: string, value: string) => `saved in ${savedFile}; overrides ${value} in ${file}`,
  invalidValue: 'the default, as the value given is wrong',
  expression: 'a !!js expression, which only DSH evaluates',
  replaced: (keys: string, overriddenLocation: string, effectiveLocation: string) =>
    `${keys} in ${overriddenLocation}: no effect, because the row in ${effectiveLocation} replaces the whole config`,
  unreadable: (cause: string) => `cannot be read: ${cause}`,
  notApplied: 'The last valid settings still apply. ',
  unknownProvider: (key: string, warning: string) => `${key}: unless another plugin adds it, ${warning}`,
  notUtf8: 'is not UTF-8 text, which DSH needs; save it again as UTF-8',
  syntax: (cause: string) => `is not valid YAML, so DSH will not start: ${cause}`,
  emptyListHint: 'Delete the line "[]" when you add rows.',
  notList: 'must be a list of rows, each starting with "- id:" (or "[]" for none); DSH will not start',
  notRow: (actual: string) =>
    `${actual} is not a row, so DSH will not start; write "- id: name", with an ASCII colon and a space`,
  misspeltId: (actual: string, id: string) => `DSH ignores the row "${actual}"; the id is "${id}"`,
  noId: (id: string) => `DSH ignores a row without an id; put "config:" under "- id: ${id}", with no dash of its own`,
  outsideConfig: (key: string) =>
    `${key} has no effect here; it belongs under "config:", indented further than that word`,
  misspeltConfig: (actual: string) => `"${actual}" has no effect; write "config:"`,
  nameMismatch: (actual: string, name: string) =>
    `DSH skips this row, since its name "${actual}" is not "${name}"; delete the name`,
  duplicateInsert: (id: string) =>
    `inserts a second row "${id}", so DSH will not start; write "- id: ${id}" without "insert:"`,
  idConflict: (otherPackage: string, id: string, profile: string) =>
    `${otherPackage} also has the row id "${id}", and DSH will not start with both. Run: dsh plugin --profile ${profile} remove ${otherPackage}`,
}

const zh: typeof en = {
  rules: (id) => `${id}：用内置样例检查规则`,
  mismatch: (expected, actual) => `应为 ${expected}，实为 ${actual}`,
  keyError: (key, message) => `${key}：${message}`,
  passed: '自检通过。',
  failed: (count) => `自检未通过：发现 ${count} 个问题。`,
  files: (home) => `${home} 下的文件`,
  checkedHome: (home, source) => `已检查的 DSH 主目录：${home}（${source}）`,
  homeSources: {
    environment: '来自 DSH_HOME',
    installation: '本插件的安装位置',
    default: '默认位置；要检查其他目录，请设置 DSH_HOME',
  },
  noFiles: '没有 cordis.patch.yml，也没有已保存的设置',
  profile: (name) => `profile ${name} 中的设置`,
  noProfile: '设置（尚未安装到任何 profile）',
  notInstalled: (profile) => `未安装到 profile ${profile}`,
  disabled: '这一行已被禁用，插件不会运行',
  fromPatch: (file) => `来自 ${file}`,
  saved: (savedFile) => `保存在 ${savedFile}`,
  overrides: (savedFile, file, value) => `保存在 ${savedFile}，覆盖了 ${file} 中的 ${value}`,
  invalidValue: '所填的值有误，这是默认值',
  expression: '!!js 表达式，只有 DSH 会求值',
  replaced: (keys, overriddenLocation, effectiveLocation) =>
    `${overriddenLocation} 中的 ${keys} 不生效：${effectiveLocation} 中的同名行会替换整个 config`,
  unreadable: (cause) => `无法读取：${cause}`,
  notApplied: '目前仍按上一次有效的设置运行。',
  unknownProvider: (key, warning) => `${key}：除非其他插件提供，否则${warning}`,
  notUtf8: '不是 DSH 要求的 UTF-8 文本，请另存为 UTF-8',
  syntax: (cause) => `不是合法的 YAML，DSH 将无法启动：${cause}`,
  emptyListHint: '添加配置行时请删掉“[]”那一行。',
  notList: '必须是列表，每项以“- id:”开头（没有配置时写“[]”），否则 DSH 无法启动',
  notRow: (actual) => `${actual} 不是配置行，DSH 将无法启动；请写成“- id: 名称”，用英文冒号并在后面留空格`,
  misspeltId: (actual, id) => `DSH 会忽略“${actual}”这一行；正确的 id 是“${id}”`,
  noId: (id) => `DSH 会忽略没有 id 的行；请把“config:”放在“- id: ${id}”下面，前面不加短横线`,
  outsideConfig: (key) => `${key} 写在这里不生效；它应在“config:”之下，并比 config 缩进更深`,
  misspeltConfig: (actual) => `“${actual}”不生效；请写成“config:”`,
  nameMismatch: (actual, name) => `这一行的 name 是“${actual}”而不是“${name}”，DSH 会跳过它；请删掉 name`,
  duplicateInsert: (id) => `又插入了一行“${id}”，DSH 将无法启动；请去掉“insert:”，直接写“- id: ${id}”`,
  idConflict: (otherPackage, id, profile) =>
    `${otherPackage} 也使用 id“${id}”，两者并存时 DSH 无法启动。请运行：dsh plugin --profile ${profile} remove ${otherPackage}`,
}

export type SelftestStrings = typeof en

export const STRINGS: Localized<SelftestStrings> = { en, zh }
