import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { getShellEffects } from '../../src/calls/index.ts'
import { simulateCall, simulateCommand } from './simulate.ts'

const files = { f: 'old\n' }

describe('bash', () => {
  test.each([
    ["cat > f <<'EOF'\n$x `y` \\$\nEOF", '$x `y` \\$\n'],
    ['cat <<"END" >| f\nx\nEND\necho done', 'x\n'],
    ['cat > f <<EOF\n\\$x \\\\ \\n a\\\nb\nEOF', '$x \\ \\n ab\n'],
    ['cat > f <<EOF\na\nport=${PORT} `x`\nc\nEOF', 'a\nport=${PORT} `x`\nc\n'],
    ['cat <<-EOF > f\n\t\ta\n\t  b\n\tEOF', 'a\n  b\n'],
    ['cat > f <<EOF\nnever closed\n', 'never closed\n'],
    ['cat <<EOF | sudo tee f > /dev/null\nx\nEOF', 'x\n'],
    ['cat - > f <<< x', 'x\n'],
    ["echo 'it'\\''s' \"two\" > f", "it's two\n"],
    ['echo -en "a\\nb" 1> f 2>&1', 'a\nb'],
    ["echo $'a\\nb' &> f", 'a\nb\n'],
    ["printf '%s\\n' a 'b%' > f", 'a\nb%\n'],
    ["printf '100%%\\n' > f", '100%\n'],
    ['echo a > f; echo b >> ./f; echo c | tee -a f', 'a\nb\nc\n'],
    ['echo a > f && echo b > f', 'b\n'],
    ['{ echo a; echo warning >&2; echo b; } > f', 'a\nb\n'],
    ['{ echo a; echo b | cat; } | tee f', 'a\nb\n'],
    [': > f', ''],
    ['bash -c "echo a > f"', 'a\n'],
    ["sudo sh -c 'cat > f' <<EOF\nx\nEOF", 'x\n'],
    ["bash <<'EOF'\necho a > f\nEOF", 'a\n'],
    ['echo a > f.tmp && mv -f f.tmp f', 'a\n'],
    ['rm f; echo a > f', 'a\n'],
  ])('yields the complete content: %j', async (command, text) => {
    expect(await simulateCommand('bash', command, files)).toEqual({ f: ['whole', text] })
  })

  test.each([
    ['echo a >> f', ['targeted', 'old\na\n']],
    ['cat > f <<EOF\nport=$PORT\nEOF', ['partial', 'port=$PORT\n']],
    ['cat > f <<EOF\na\n  $body\nc\nEOF', ['partial', 'a\n  $body\nc\n']],
    ['cat > f <<EOF\na\nb$(cat f)\nc\nEOF', ['partial', 'a\nb$(cat f)\nc\n']],
    ['echo "$(cat f)" > f', ['partial', '$(cat f)\n']],
    ['echo a > f; make >> f', ['partial', 'a\n']],
    ['{ echo a; cat g; } > f', ['partial', 'a\n']],
    ['[ -f f ] || echo a > f', ['partial', 'a\n']],
    ['[[ ! -e f ]] && echo a > f', ['partial', 'a\n']],
    ['if true; then echo a > f; fi', ['partial', 'a\n']],
    ['ls | xargs echo > f', ['partial', '{}\n']],
  ])('yields partial content: %j', async (command, change) => {
    expect(await simulateCommand('bash', command, files)).toEqual({ f: change })
  })

  test.each([
    ['cd src && echo > f', 'src/f'],
    ['cd a; cd -P ../b; echo > f', 'b/f'],
    ['cd a; cd b; cd -; echo > f', 'a/f'],
    ['pushd a; cd b; popd; echo > f', 'f'],
    ['(cd a; true); echo > f', 'f'],
    ['cd a | true; echo $(cd b) > /dev/null; echo > f', 'f'],
    ['cd a; (cd b && echo > f)', 'a/b/f'],
    ['cd "$X"; echo > /etc/f', '/etc/f'],
    ['echo > ~/"my f"', '/home/me/my f'],
    ['cd "$X" && echo > f', '?f'],
    ['echo > "$X/f"', '?$X/f'],
    ['mv f g; echo > f', '?f'],
  ])('resolves the path: %j', async (command, path) => {
    expect(Object.keys(await simulateCommand('bash', command, files))).toEqual([path])
  })

  test('starts in workdir', async () => {
    const args = { command: 'cd b && echo > f', description: 'Test', workdir: 'a' }
    expect(Object.keys(await simulateCall('bash', args))).toEqual(['a/b/f'])
  })

  test.each([
    'make > f',
    'env > f',
    'exec > f',
    'cat g > f',
    'cat < g > f',
    'echo a 2> f',
    'echo a | sort > f',
    'echo a > /dev/null',
    'echo a >&2',
    'echo a | tee >(wc -l)',
    'echo "a > f"',
    '# echo a > f',
    'echo a > f; make > f',
    'printf "%05d" 1 > f',
    'for i in 1 2; do date; done > f',
    'git commit -F - <<EOF\necho a > f\nEOF',
    'ssh host "echo a > f"',
    'docker exec -i box tee f <<EOF\na\nEOF',
    ': > server.log',
  ])('yields no known content: %j', async (command) => {
    expect(await simulateCommand('bash', command, files)).toEqual({})
  })
})

describe('PowerShell', () => {
  test.each([
    ["@'\n$x 'y'\n'@ | Set-Content f", "$x 'y'\n"],
    ["@'\r\nx\r\n'@ | Out-File -Encoding utf8 -FilePath .\\f -Force", 'x\n'],
    ['@"\n`$x "y"\n"@ > f', '$x "y"\n'],
    ["Set-Content -Path f -Value @'\nx\n'@ -Encoding UTF8", 'x\n'],
    ["set-content f 'it''s' -NoNewline", "it's"],
    ["Set-Content -Val:x -Lit 'f'", 'x\n'],
    ["$Text = @'\nx\n'@\n$path = 'f'\nSet-Content $path $text", 'x\n'],
    ['$text="a`nb"; $text |\n  Out-File f', 'a\nb\n'],
    ["echo 'a' > f; 'b' >> f; Add-Content f c; 'd' | Out-File f -Append", 'a\nb\nc\nd\n'],
    ["Push-Location a; Set-Location ..; 'x' | Set-Content `\n f", 'x\n'],
  ])('yields the complete content: %j', async (command, text) => {
    expect(await simulateCommand('pwsh', command, files)).toEqual({ f: ['whole', text] })
  })

  test.each([
    ['"port=$port" | Set-Content f', 'port=$port\n'],
    ["if (-not (Test-Path f)) { 'x' > f }", 'x\n'],
    ["$t = 'a'; $t += 'b'; $t > f", '$t\n'],
    ["$t = 'a' | Convert-It; $t > f", '$t\n'],
  ])('yields partial content: %j', async (command, text) => {
    expect(await simulateCommand('pwsh', command, files)).toEqual({ f: ['partial', text] })
  })

  test.each([
    'Get-Content g | Set-Content f',
    "Set-Content f 'a', 'b'",
    "'x' | Set-Content f -WhatIf",
    "'x' > $null",
    "<# 'x' > f #>",
    "Write-Output 'x > f'",
    "@'\nnever closed | Set-Content f",
  ])('yields no known content: %j', async (command) => {
    expect(await simulateCommand('pwsh', command, files)).toEqual({})
  })
})

describe('limits', () => {
  const createNestedScript = (open: string, close: string, depth: number) =>
    `${open.repeat(depth)}echo a > f${close.repeat(depth)}`

  test.each([
    ['bash', 'a long heredoc', `cat > f <<E\n${'a'.repeat(1e6)}`, 'script-length'],
    ['bash', 'one text in many files', `tee a b c <<E\n${'a'.repeat(2e5)}\nE`, 'script-length'],
    ['bash', 'groups', createNestedScript('{ ', '; }', 65), 'script-nesting'],
    ['bash', 'substitutions', createNestedScript('$( ', ' )', 65), 'script-nesting'],
    ['bash', 'unclosed branches', `${'if '.repeat(1e4)}>f`, 'script-nesting'],
    ['bash', 'unclosed substitutions', `>f ${'$(")"'.repeat(1e4)}`, 'script-nesting'],
    ['bash', 'a long text in unclosed substitutions', `>f ${'$('.repeat(60)}${'a '.repeat(1e5)}`, 'script-length'],
    ['bash', 'unclosed cases', `>f ${'$(case a in a) '.repeat(1e4)}`, 'script-nesting'],
    ['bash', 'a chain of coproc', `echo >f; ${'coproc '.repeat(7e4)}`, 'script-nesting'],
    ['bash', 'a line of heredocs', `>f ${'cat <<E '.repeat(5e4)}`, 'script-length'],
    ['bash', 'a text that pipes keep doubling', `echo a ${'| { cat; cat; } '.repeat(99)}> f`, 'work'],
    ['bash', 'many directories', `${'cd a\n'.repeat(1001)}echo > f`, 'directories'],
    ['bash', 'many writes', 'echo >> f\n'.repeat(1001), 'writes'],
    ['pwsh', 'blocks', createNestedScript('& { ', ' }', 65), 'script-nesting'],
    ['pwsh', 'a variable used often', `$t = '${'a'.repeat(1e5)}'\n${'$t >> f\n'.repeat(20)}`, 'script-length'],
  ] as const)('%s exceeds a limit with %s', async (tool, _, command, limit) => {
    expect(await simulateCommand(tool, command)).toBe(limit)
  })

  test('code full of brackets and shifts in a heredoc does not count as nesting', async () => {
    const code = `$(".row").each(() => out << $('#it\\'s') << ")")\n`.repeat(5000)
    expect(await simulateCommand('bash', `cat > f <<'EOF'\n${code}EOF`)).toEqual({ f: ['whole', code] })
  })

  test('a script at the limits is parsed, and a larger one without a write is skipped', async () => {
    expect(await simulateCommand('bash', createNestedScript('{ ', '; }', 64))).toEqual({ f: ['whole', 'a\n'] })
    expect(await simulateCommand('bash', 'echo >> f\n'.repeat(1000))).toEqual({ f: ['targeted', '\n'.repeat(1000)] })
    expect(await simulateCommand('bash', 'ls\n'.repeat(1e6))).toEqual({})
  })
})

describe('fuzz', () => {
  const syntax = [...'\'"`$(){}[]|&;<>#\\\n =@-', '<<E\n', '\nE\n', '$(', '${', '>>', "@'\n", "\n'@", '<#', '#>', '&&']
  const names = ['echo ', 'cat ', 'tee ', 'printf ', 'cd ', 'mv ', 'if ', 'bash -c ', 'Set-Content ', '$t', 'f', '%s']
  const randomScript = fc.string({ unit: fc.constantFrom(...syntax, ...names), maxLength: 30, size: 'max' })

  test.each(['bash', 'pwsh'] as const)(
    '%s: any input parses, and a script that changes a file is classified as a write or an output capture',
    async (tool) => {
      const property = fc.asyncProperty(randomScript, async (command) => {
        const changes = Object.keys(await simulateCommand(tool, command, files))
        const { writes, capturePaths, isReadOnly } = await getShellEffects(command, tool)
        expect({
          command,
          isUndetectedWrite: changes.length > 0 && !writes && capturePaths.length === 0,
          isContradictory: writes && isReadOnly,
        }).toEqual({
          command,
          isUndetectedWrite: false,
          isContradictory: false,
        })
      })
      await fc.assert(property, { seed: 3, numRuns: 3000 })
    },
  )

  test.each([
    ['bash', (text: string) => `cat > f <<'END'\n${text}\nEND`],
    ['bash', (text: string) => `printf '%s\\n' '${text.replaceAll("'", "'\\''")}' | tee f`],
    ['bash', (text: string) => `cat <<< "${text.replace(/["$`\\]/g, '\\$&')}" > f`],
    ['pwsh', (text: string) => `'${text.replaceAll("'", "''")}' | Out-File f`],
    ['pwsh', (text: string) => `"${text.replace(/["$`]/g, '`$&')}" | Set-Content f`],
  ] as const)('%s: any text round-trips through quoting (%#)', async (tool, quote) => {
    const property = fc.asyncProperty(randomScript, async (text) => {
      expect(await simulateCommand(tool, quote(text), files)).toEqual({ f: ['whole', `${text}\n`] })
    })
    await fc.assert(property, { seed: 4, numRuns: 500 })
  })
})
