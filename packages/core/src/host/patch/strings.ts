import type { Localized } from '../../settings/index.ts'

/** Why a save cannot be written to the profile's patch, and the remedy. A `location` is `path:line`. */
export const strings = {
  unreadable: (path: string, cause: string): Localized => ({
    en: `${path} cannot be read as UTF-8 YAML (${cause}). The last valid settings still apply, and DSH will not start again until you correct the file.`,
    zh: `${path} 无法按 UTF-8 编码的 YAML 读取（${cause}）。目前仍按上一次有效的设置运行；修正该文件之前，DSH 将无法再次启动。`,
  }),
  malformed: (location: string): Localized => ({
    en: `The config of the row at ${location} is not a mapping. Write one "key: value" a line, with a space after the colon.`,
    zh: `${location} 这一行的 config 不是键值映射。请每行写一个“key: value”，英文冒号后留一个空格。`,
  }),
  duplicated: (path: string, lines: number[]): Localized => ({
    en: `${path} has ${lines.length} rows with a config for this plugin (lines ${lines.join(', ')}), and only the last applies. Merge them into one.`,
    zh: `${path} 中有 ${lines.length} 处为本插件设置了 config（第 ${lines.join('、')} 行），只有最后一处生效。请把它们合并为一处。`,
  }),
  overriddenByHome: (location: string, patchPath: string): Localized => ({
    en: `The row at ${location} overrides this profile's settings. Edit it there, or move it to ${patchPath}.`,
    zh: `${location} 这一行覆盖了当前 profile 的设置。请直接在那里修改，或把它移到 ${patchPath}。`,
  }),
  overriddenByOverlay: (patchPath: string): Localized => ({
    en: `A row in a --patch file on DSH's command line overrides this profile's settings. Move it to ${patchPath} and restart DSH.`,
    zh: `DSH 命令行中 --patch 文件里的一行覆盖了当前 profile 的设置。请把它移到 ${patchPath} 并重启 DSH。`,
  }),
  sharedConfig: (location: string): Localized => ({
    en: `The config of the row at ${location} is a !!js expression, or is shared through a YAML alias. Edit it there, or give the row its own keys.`,
    zh: `${location} 这一行的 config 是 !!js 表达式，或通过 YAML 别名与别处共用。请直接在那里修改，或为这一行单独写出各配置项。`,
  }),
  sharedValue: (path: string, keys: string[]): Localized => ({
    en: `Changing ${keys.join(', ')} in ${path} would change other values, as when a YAML alias refers to it. Edit the file by hand.`,
    zh: `修改 ${path} 中的 ${keys.join('、')} 会连带改变其他值（例如有 YAML 别名引用了它）。请手动编辑该文件。`,
  }),
}
