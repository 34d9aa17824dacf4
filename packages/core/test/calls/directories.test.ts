import { posix } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { parseFileOperations } from '../../src/calls/index.ts'

const REAL_PATHS = { '/w': '/w', '/w/a': '/w/a', '/w/b': '/w/b', '/w/a/deep': '/w/a/deep', '/w/link': '/w/a/deep' }

const createEnvironment = (start = { directory: '/w', previousDirectory: '/w/b' }) => ({
  home: '/home/me',
  getStart: vi.fn(async () => start),
  findDirectory: vi.fn(async (path) => REAL_PATHS[posix.normalize(path)]),
})

async function getWrittenPaths(command, environment = createEnvironment(), tool = 'bash') {
  const { operations } = await parseFileOperations(tool, { command }, environment)
  return operations.map(({ kind, path, destination }) =>
    kind === 'write-unresolved-path' ? '?' : (destination ?? path),
  )
}

describe('the path of a write', () => {
  test.for([
    ['echo > f', ['/w/f']],
    ['cd a; echo > f', ['/w/a/f']],
    ['cd -; echo > f', ['/w/b/f']],
    ['cd a; cd -; echo > f', ['/w/f']],
    ['popd; echo > f', ['?']],
    ['cd a & echo > f', ['/w/f']],

    ['cd missing; echo > f', ['/w/f']],
    ['cd a; cd a; echo > f', ['/w/a/f']],
    ['cd a && cd missing; echo > f', ['/w/a/f']],
    ['cd missing && cd /w/a; echo > f', ['/w/f']],
    ['cd missing && make\necho > f', ['/w/f']],
    ['cd missing && make || echo > f', ['/w/f']],
    ['(cd missing; echo > f)', ['/w/f']],
    ['if true; then cd missing; echo > f; fi', ['/w/f']],
    ['./setup && cd out && echo > f; echo > g', ['/w/out/f', '/w/g']],
    ['mkdir -p new/src; cd new; echo > f', ['/w/new/f']],
    ['mkdir {x,y}; cd y/; echo > f', ['/w/y/f']],
    ['git clone ../repo.git\ncd repo\necho > f', ['/w/repo/f']],

    ['cd a || exit; echo > f', ['/w/a/f']],
    ['cd a || cd b; echo > f', ['/w/a/f']],
    ['cd missing || cd b; echo > f', ['/w/b/f', '/w/f']],
    ['if test -f x; then cd a; echo > f; fi', ['/w/a/f']],
    ['if test -f x; then cd a; fi; echo > f', ['/w/a/f', '/w/f']],
    ['enter() { cd a; }; echo > f', ['/w/a/f', '/w/f']],
    ['test -f x && cd a; echo > /t; mv /t f', ['/t', '/w/a/f', '/w/f']],
    ['for i in 1 2; do cd a; cd ..; done; echo > f', ['/w/f']],

    ['echo > link/../f', ['/w/a/f']],
    ['cd link; echo > ../../f', ['/w/f']],
    ['cd link; cd ..; echo > f', ['/w/f']],
    ['cd -P link; cd ..; echo > f', ['/w/a/f']],
  ])('%j writes %j', async ([command, expectedPaths]) => {
    expect(await getWrittenPaths(command)).toEqual(expectedPaths)
  })

  test('`cd ..` leaves a start directory that is a symbolic link lexically', async () => {
    expect(await getWrittenPaths('cd ..; echo > f', createEnvironment({ directory: '/w/link' }))).toEqual(['/w/f'])
  })

  test('is unresolved if it is relative and the start directory is unknown', async () => {
    const environment = createEnvironment({ directory: undefined })
    expect(await getWrittenPaths('echo > f; cd /w/a; echo > f', environment)).toEqual(['?', '/w/a/f'])
  })

  test('ignores a failed Set-Location', async () => {
    const command = "Set-Location a; Set-Location a; 'x' > f"
    expect(await getWrittenPaths(command, createEnvironment(), 'pwsh')).toEqual(['/w/a/f'])
  })
})

test.for([
  ['ls', 0],
  ['cd a && make > log 2>&1', 0],
  ['echo > /w/f', 0],
  ['cd /w/a && echo > f', 0],
  ['cd a; echo > f; echo > g', 1],
])('%j queries the start directory %i times', async ([command, expectedCount]) => {
  const environment = createEnvironment()
  await getWrittenPaths(command, environment)
  expect(environment.getStart).toHaveBeenCalledTimes(expectedCount)
})
