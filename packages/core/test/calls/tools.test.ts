import { describe, expect, test } from 'vitest'
import { getShellEffects, classifyTool } from '../../src/calls/index.ts'

describe('classifyTool', () => {
  test.each([
    ['read', {}, 'reads'],
    ['write', {}, 'changes'],
    ['str_replace_editor', { command: 'view' }, 'reads'],
    ['str_replace_editor', { command: 'insert' }, 'changes'],
    ['str_replace_editor', '{"command": "vi', 'changes'],
    ['job_output', {}, 'waits'],
    ['working_directory', {}, 'reads'],
    ['working_directory', { cd: 'src' }, 'may-change'],
    ['read_mcp_resource', {}, 'reads'],
    ['list_subagent_models', {}, 'reads'],
    ['present', {}, 'notes'],
    ['update_goal', {}, 'notes'],
    ['schedule_create', {}, 'notes'],
    ['workflow', {}, 'may-change'],
    ['pwsh', {}, 'shell'],
    ['run_code', {}, 'code'],
    ['mcp__github__get_issue', {}, 'may-change'],
    ['constructor', null, 'may-change'],
  ])('%s %j %s', (tool, args, effect) => {
    expect(classifyTool(tool, args).effect).toBe(effect)
  })

  test('a description is ignored for bash, and may be the payload of an unknown tool', () => {
    expect(classifyTool('bash', {}).ignoredArguments).toContain('description')
    expect(classifyTool('workflow', {}).ignoredArguments).toEqual(['meta'])
    expect(classifyTool('create_issue', {}).ignoredArguments).toEqual([])
  })
})

const WRITES = { writes: true, isReadOnly: false }
const READS = { writes: false, isReadOnly: true }
const UNKNOWN = { writes: false, isReadOnly: false }

describe('getShellEffects', () => {
  test.each([
    'sed -i s/a/b/ f',
    'sed -Ei.bak s/a/b/ f',
    'perl -pi -e s/a/b/ f',
    'echo a > f',
    '{ ls; ls; } > f',
    'cd src && git mv a b',
    'git -C repo commit -m x',
    'ls | sudo -u me tee f',
    '/bin/rm -rf build',
    'find . -name "*.o" -delete',
    'find . -exec sed -i s/a/b/ {} +',
    'grep -l a * | xargs -n 1 rm',
    'CI=1 timeout 60 npm install left-pad',
    'python3 -m pip install requests',
    'uv pip install requests',
    'npx eslint --fix .',
    'bash -lc "touch f"',
    'echo $(touch f)',
    'for f in *.js; do mv "$f" old/; done',
    "python3 - <<'EOF'\nopen('f', 'w').write('x')\nEOF",
  ])('bash writes: %j', async (command) => {
    expect(await getShellEffects(command, 'bash')).toMatchObject(WRITES)
  })

  test.each([
    'ls -la 2>/dev/null',
    'cat f 2>&1 | head -5',
    'echo "a > b" >&2',
    'grep -rn "rm -rf" . # > f',
    'sed -n 1,20p f',
    'git status && git diff',
    'git stash list',
    'command -v rm',
    'find . -name "*.py" -exec grep -l x {} +',
    'cat <<EOF\nrm -rf x > y\nEOF',
    '[[ a > b ]] && echo yes',
    'ls | tee /dev/stderr',
    'diff <(sort a) <(sort b)',
    '',
  ])('bash only reads: %j', async (command) => {
    expect(await getShellEffects(command, 'bash')).toMatchObject(READS)
  })

  test.each([
    'npm test',
    'npm run install-check',
    './deploy.sh > /dev/null',
    'python3 app.py',
    'cat f | $PAGER',
    'make &>> log',
    'make 2> errors',
    'make | tee log',
    'mkdir -p out',
  ])('bash has unknown effects: %j', async (command) => {
    expect(await getShellEffects(command, 'bash')).toMatchObject(UNKNOWN)
  })

  test.each([
    ['sleep 5 && curl localhost', 'bash', 5000],
    ['sleep 1.5m; sleep 2', 'bash', 92_000],
    ['sleep $DELAY', 'bash', 0],
    ['Start-Sleep -Milliseconds 200', 'pwsh', 200],
    ['until grep -q up log; do sleep 1; done', 'bash', 1000],
    ['grep sleep notes.txt', 'bash', undefined],
    ['Start-Sleep -Seconds 5; Get-Content log', 'pwsh', 5000],
    ['while (-not (Test-Path f)) { sleep 1 }', 'pwsh', 1000],
    ['Write-Output "Start-Sleep"', 'pwsh', undefined],
  ] as const)('%j in %s sleeps for %s ms', async (command, dialect, sleepMs) => {
    expect((await getShellEffects(command, dialect)).sleepMs).toBe(sleepMs)
  })

  test.each([
    ["'a' | Set-Content f", WRITES],
    ['Get-ChildItem | ForEach-Object { Remove-Item $_ }', WRITES],
    ['dir > list.txt', WRITES],
    ['$out = git.exe mv a b', WRITES],
    ['Get-Content f 2>$null | Select-String "a > b"', READS],
    ['git status 2>&1 # > f', READS],
    ['<# rm f #> if (Test-Path f) { cat f }', READS],
    ['dotnet test', UNKNOWN],
    ['& "./build.ps1"', UNKNOWN],
    ['[IO.File]::Delete("f")', UNKNOWN],
  ])('PowerShell: %j', async (command, effects) => {
    expect(await getShellEffects(command, 'pwsh')).toMatchObject(effects)
  })

  test('a script that exceeds a limit has unknown effects', async () => {
    expect(await getShellEffects('ls;'.repeat(400_000), 'bash')).toMatchObject(UNKNOWN)
    expect(await getShellEffects('$('.repeat(5000), 'bash')).toMatchObject(UNKNOWN)
    expect(await getShellEffects('('.repeat(5000), 'pwsh')).toMatchObject(UNKNOWN)
  })
})
