import { hash } from 'node:crypto'
import { globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Options } from 'tsup'

type EsbuildPlugin = NonNullable<Options['esbuildPlugins']>[number]

/** Writes the licences of all bundled libraries to THIRD_PARTY_LICENSES.txt, as they require. */
const licencePlugin: EsbuildPlugin = {
  name: 'licences',
  setup(build) {
    build.initialOptions.metafile = true
    build.onEnd(({ metafile }) => {
      const inputs = Object.values(metafile?.outputs ?? {}).flatMap((output) => Object.keys(output.inputs))
      const packageDirectories = new Set(
        inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
      )
      const texts = [...packageDirectories].sort().map((directory) => {
        const file = readdirSync(directory).find((name) => /^licen[cs]e/i.test(name))
        const { name, license } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
        return `## ${name}\n\n${file ? readFileSync(join(directory, file), 'utf8').trim() : license}\n`
      })
      writeFileSync('THIRD_PARTY_LICENSES.txt', texts.join('\n'))
    })
  },
}

/** Plugins share a shell parser only if this is equal; see core/src/calls/shell/parse.ts. The manifest pins `unbash`. */
function computeParserDigest(): string {
  const paths = globSync(['../core/src/calls/**/*.ts', '../core/package.json']).sort()
  return hash('sha256', Buffer.concat(paths.map((path) => readFileSync(path)))).slice(0, 16)
}

/** The host bundle. It includes all dependencies, and splits each `import()` into a lazily loaded chunk. */
const hostBundleOptions: Options = {
  entry: ['src/plugin.ts', 'src/cli.ts'],
  format: 'esm',
  platform: 'node',
  target: 'node24',
  splitting: true,
  minify: true,
  // The client bundle is built concurrently, into the same directory.
  clean: ['!client.js'],
  silent: true,
  removeNodeProtocol: false,
  env: { BRIDLE_PARSER_DIGEST: computeParserDigest() },
  // CommonJS libraries in the bundle call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  esbuildOptions(options) {
    options.charset = 'utf8'
  },
  esbuildPlugins: [licencePlugin],
}

/** The client bundle, in the wrapper that DSH's module loader expects. DSH provides React. */
function createClientBundleOptions(): Options {
  const id = JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).name)
  return {
    entry: { client: 'src/client/index.ts' },
    format: 'cjs',
    outExtension: () => ({ js: '.js' }),
    platform: 'browser',
    target: 'es2022',
    minify: true,
    silent: true,
    external: ['react', 'react/jsx-runtime'],
    // A load error would replace DSH's whole page, so the wrapper catches it and returns a no-op client.
    banner: { js: `window.__ModuleLoader__.load({id:${id},factory(require){const module={exports:{}};try{` },
    footer: { js: `}catch(error){console.warn(${id},error);return{apply(){}}}return module.exports.default}});` },
    esbuildOptions(options) {
      options.charset = 'utf8'
      options.jsx = 'automatic'
    },
  }
}

export default (): Options[] => [hostBundleOptions, createClientBundleOptions()]
