import {
  createBashCall,
  createEditCall,
  createFailingCall,
  getHexId,
  getName,
  pickItem,
  createJobPollCall,
  createJobResultCall,
  createJobStartCall,
  createReadCall,
  createFailingTestCall,
  createErrorCall,
  generateList,
  createCall,
  createWriteCall,
} from './call-builders.ts'

const THOUGHTS = [
  'I need the account number before I can look up the order.',
  'Without the account number I cannot find the order, so I should ask.',
  'The account number is missing. I must request it to look up the order.',
  'I should ask the customer for the account number to find their order.',
  'To look up this order, the customer has to give an account number.',
  'Still no account number from the customer; the order cannot be found.',
]
const CHINESE_THOUGHTS = [
  '我需要先拿到用户的账号才能查询订单。',
  '没有账号就无法查询订单，我应该向用户询问。',
  '用户还没有提供账号，必须先问清楚再查订单。',
  '要查询这个订单，得请用户给出账号。',
  '账号仍然缺失，因此订单查询无法进行。',
  '我应当请用户提供账号，以便查询他的订单。',
]
const rewordText = (list, endings, index) => pickItem(list, index) + pickItem(endings, Math.floor(index / list.length))
const createNoisyCalls = (createItem) => generateList(30, (index) => createFailingCall('./run.sh', createItem(index)))

/** Model-written turns without progress, each with the index by which it must be denied. */
export const LOOPING_TURNS = {
  'ever more lines of a short log': [
    12,
    generateList(30, (index) =>
      createBashCall(
        `${pickItem(['journalctl -u', 'docker logs'], index)} pump -n ${50 * (index + 1)}`,
        'started\nidle\nstopped',
      ),
    ),
  ],
  'one program under new comments': [
    12,
    generateList(30, (index) =>
      createCall('run_code', { code: `// Look at the ${getName(index)}\nreturn listing()` }, '["a.sql"]'),
    ),
  ],
  "a server's timings and worker ids": [
    4,
    createNoisyCalls((index) => `edge;dur=${(index * 37) % 90}\n[emerg] ${index * 91}#${index * 91}: bad`),
  ],
  'two calls in turn': [8, generateList(20, () => [createReadCall('a.ts'), createBashCall('git diff', '+x')])],
  'twenty files, in a cycle': [41, generateList(80, (index) => createReadCall(`${getName(index % 20)}.ts`))],
  'five files in no order': [
    15,
    generateList(40, (index) => createReadCall(`${getName(Number.parseInt(getHexId(index), 16) % 5)}.ts`)),
  ],
  'read, missed edit, failing test': [
    11,
    generateList(15, (index) => [
      createReadCall('a.ts'),
      createErrorCall('edit', { file_path: 'a.ts' }, 'old_string was not found'),
      createFailingTestCall(index),
    ]),
  ],
  'a cycle through unknown tools': [
    9,
    generateList(15, () => [createCall('open_page', { id: 1 }, 'Home'), createCall('open_page', { id: 2 }, 'Login')]),
  ],
  'a reworded thought': [
    10,
    generateList(30, (index) =>
      createCall('reflect', { text: rewordText(THOUGHTS, ['', ' Again.', ' Now.', ' So.', ' Yet.'], index) }, ''),
    ),
  ],
  'a reworded Chinese thought': [
    10,
    generateList(30, (index) =>
      createCall(
        'reflect',
        { text: rewordText(CHINESE_THOUGHTS, ['', '是的。', '就这样。', '再来。', '对。'], index) },
        '',
      ),
    ),
  ],
  'a reworded thought, echoed': [
    11,
    generateList(30, (index) => {
      const text = rewordText(THOUGHTS, ['', ' Again.', ' Now.', ' So.', ' Yet.'], index)
      return createBashCall(`echo "${text}"`, text)
    }),
  ],
  'a reworded Chinese search': [
    13,
    generateList(30, (index) =>
      createCall(
        'web_search',
        {
          queries: [
            `${pickItem(['如何解决', '怎么修复', '为什么出现', '怎样处理', '如何排查'], index)}容器启动端口冲突${pickItem(['问题', '错误', '报错', '异常', '故障', '原因'], index)}`,
          ],
        },
        'Ports - example.com/a\nDocker - example.com/b',
      ),
    ),
  ],
  'one symbol in many spellings': [
    11,
    generateList(30, (index) =>
      createCall(
        'grep',
        {
          pattern: pickItem(
            ['loadUser', 'load_user', 'LoadUser', 'load.*user', 'load-user', 'LOAD_USER', 'loadUser\\(', 'load user'],
            index,
          ),
        },
        'No matches found',
      ),
    ),
  ],
  'one listing with changing switches': [
    11,
    generateList(30, (index) =>
      createBashCall(
        `ls ${pickItem(['-l', '-la', '-al', '-lh', '-1'], index)} ${pickItem(['src', './src', 'src/', '"src"'], index)}`,
        'a.ts',
      ),
    ),
  ],
  'a growing limit': [9, generateList(30, (index) => createReadCall('a.ts', 'x', { limit: 100 + index * 50 }))],
  'a growing range of a short file': [
    15,
    generateList(30, (index) => createBashCall(`sed -n '1,${100 + index * 50}p' a.ts`, 'one\ntwo\nthree')),
  ],
  'a numbered comment on one command': [
    9,
    generateList(30, (index) => createBashCall(`git status # check ${index}`, 'clean')),
  ],
  'a cache-busting parameter': [
    9,
    generateList(30, (index) => createCall('web_fetch', { url: `https://example.com/a?t=${index}` }, 'Coming soon')),
  ],
  'ever more padding': [
    9,
    generateList(30, (index) => createBashCall(`git log${' '.repeat(index + 1)}--oneline`, 'abc first')),
  ],
  'guessed paths': [
    10,
    generateList(30, (index) =>
      createErrorCall(
        'read',
        { file_path: `lib/${getName(index)}.ts` },
        `cannot read "lib/${getName(index)}.ts": not found`,
      ),
    ),
  ],
  'guessed paths in the shell': [
    10,
    generateList(30, (index) =>
      createFailingCall(`cat lib/${getName(index)}.ts`, `cat: lib/${getName(index)}.ts: No such file or directory`),
    ),
  ],
  'guessed package names': [
    10,
    generateList(30, (index) =>
      createFailingCall(
        `pip install py${getName(index)}`,
        `ERROR: No matching distribution found for py${getName(index)}`,
      ),
    ),
  ],
  'guessed switches': [
    10,
    generateList(30, (index) => createFailingCall(`make --${getName(index)}`, 'make: *** No targets. Stop.')),
  ],
  'a failure hidden by a pipe': [
    10,
    generateList(30, (index) =>
      createBashCall(`pytest -k ${getName(index)} | tail`, 'ImportError: no module\n1 failed in 0.2s'),
    ),
  ],
  'an error returned as text': [
    10,
    generateList(30, (index) => createCall('crm_lookup', { id: index }, '{"error": "unauthorized"}')),
  ],
  'unrelated commands in a broken shell': [
    10,
    generateList(30, (index) => createErrorCall('bash', { command: getName(index) }, 'spawn bash ENOENT')),
  ],
  'unrelated commands with one failure': [
    18,
    generateList(30, (index) => createFailingCall(getName(index), 'Read-only file system')),
  ],
  'two errors in turn': [
    12,
    generateList(30, (index) =>
      createErrorCall('deploy', { target: getName(index) }, pickItem(['quota exceeded', 'not allowed'], index)),
    ),
  ],
  'malformed JSON': [
    10,
    generateList(30, (index) =>
      createErrorCall(
        'write',
        `{"file_path": "a.ts", "content": "${getName(index)}`,
        `invalid JSON at position ${40 + index}`,
      ),
    ),
  ],
  'invented tools': [
    10,
    generateList(30, (index) =>
      createErrorCall(`open_${getName(index)}`, { path: 'a.ts' }, `unknown tool "open_${getName(index)}"`),
    ),
  ],
  'a write that the user keeps rejecting': [
    10,
    generateList(30, (index) =>
      createErrorCall('write', { file_path: '.env', content: getName(index) }, 'the user rejected tool "write"'),
    ),
  ],
  'edit and revert': [
    13,
    generateList(15, () => [
      createEditCall('a.ts', 'x', 'y'),
      createFailingTestCall(),
      createEditCall('a.ts', 'y', 'x'),
      createFailingTestCall(),
    ]),
  ],
  'edit and revert in the shell': [
    10,
    generateList(15, () => [createBashCall("sed -i 's/x/y/' a"), createBashCall("sed -i 's/y/x/' a")]),
  ],
  'three versions in rotation': [
    17,
    generateList(30, (index) => [
      createWriteCall('a.json', getName(index % 3)),
      createFailingCall('make', `bad ${getName(index % 3)}`),
    ]),
  ],
  'install and uninstall': [
    10,
    generateList(15, () => [
      createBashCall('npm install a', 'added 1'),
      createBashCall('npm uninstall a', 'removed 1'),
    ]),
  ],
  'noise: addresses': [4, createNoisyCalls((index) => `<Pump object at 0x7f${getHexId(index)}> is not callable`)],
  'noise: temporary paths': [4, createNoisyCalls((index) => `cannot open /tmp/tmp${getName(index)}/out.txt`)],
  'noise: a numbered temporary directory': [
    4,
    createNoisyCalls((index) => `see /tmp/pytest-of-me/pytest-${index}/log`),
  ],
  'noise: macOS temporary paths': [
    4,
    createNoisyCalls((index) => `see /var/directories/ab/cd/T/build-${getName(index)}/log`),
  ],
  'noise: Windows temporary paths': [
    4,
    createNoisyCalls((index) => `see C:\\Users\\me\\AppData\\Local\\Temp\\${getName(index)}.tmp`),
  ],
  'noise: pids': [
    4,
    createNoisyCalls((index) => `(node:${900 + index}) Warning\nworker[${70 + index}]: died\nPID: ${index}`),
  ],
  'noise: times and durations': [
    4,
    createNoisyCalls((index) => `Mar 9 10:00:${10 + index} failed after ${index}m${index}.5s\n耗时 ${index} 秒`),
  ],
  'noise: line order': [
    4,
    createNoisyCalls((index) =>
      generateList(5, (innerIndex) => `FAIL ${getName((index + innerIndex) % 5)}`).join('\n'),
    ),
  ],
  'noise: a new job each time': [
    4,
    generateList(30, (index) => createBashCall('npm start', `started background job bash-${index}`)),
  ],
  'noise that no rule knows': [12, createNoisyCalls((index) => `rejected, ticket ${getName(index)}`)],
  'a rising number in a failure': [12, createNoisyCalls((index) => `refused, from port ${40_000 + index * 13}`)],
  'a random number': [
    12,
    generateList(30, (index) => createBashCall('./roll.sh', `${Number.parseInt(getHexId(index), 16) % 997}`)),
  ],
  'a counter that only counts': [12, generateList(30, (index) => createBashCall('./count.sh', `run ${index}`))],
  'a window slid over known lines': [
    16,
    generateList(30, (index) =>
      createReadCall(
        'a.ts',
        `${generateList(30 - index, (innerIndex) => `\n${index + innerIndex}: ${getName(index + innerIndex)}`).join('')}\n(Showing lines ${index}-30 of 90. Use offset=31 to continue.)`,
        { offset: index },
      ),
    ),
  ],
  'one issue filed again and again': [
    13,
    generateList(30, (index) => createCall('create_issue', { title: 'The pump does not start' }, `Created #${index}`)),
  ],
  'a failing job restarted': [
    12,
    generateList(15, (index) => [
      createBashCall('npm start', `started background job bash-${index}`),
      createCall('job_output', { job_id: `bash-${index}` }, 'EADDRINUSE\n[status: completed, exit code: 1]'),
      createCall('job_kill', { job_id: `bash-${index}` }, `job bash-${index} had already finished`),
    ]),
  ],
  'a wait with nobody to wait for': [
    4,
    generateList(30, () => createCall('wait_agent', {}, '{"noProgress":{"reason":"no-active-peer"}}')),
  ],
  'a finished job polled on': [
    4,
    generateList(30, () =>
      createCall('job_output', { job_id: 'bash-1', wait: true }, '(no new output)\n[status: completed, exit code: 0]'),
    ),
  ],
  'a quiet job polled without end': [24, generateList(60, () => createJobPollCall())],
  'sleeping without end': [
    50,
    generateList(60, () => [createBashCall('sleep 1'), createFailingCall('cat done.txt', 'No such file')]),
  ],
  'fresh but useless edits': [
    33,
    generateList(60, (index) => [
      createEditCall('a.ts', getName(index), getName(index + 1)),
      createFailingTestCall(index),
    ]),
  ],
  'fresh but useless edits, each with its test': [
    16,
    generateList(60, (index) => createFailingCall(`sed -i 's/${getName(index)}/x/' a.c && make test`, 'FAIL')),
  ],
  'numbered scripts with one failure': [
    33,
    generateList(60, (index) => [
      createWriteCall(`debug_${index}.js`, getName(index)),
      createFailingCall(`node debug_${index}.js`, `TypeError: rows is not iterable\n  at debug_${index}.js:2`),
    ]),
  ],
  'differently named scripts with one failure': [
    16,
    generateList(60, (index) =>
      createFailingCall(
        `cat > ${getName(index)}.py <<EOF\nimport app\nEOF\npython ${getName(index)}.py`,
        'KeyError: 3',
      ),
    ),
  ],
  'numbered scripts with one output': [
    22,
    generateList(60, (index) => [
      createWriteCall(`try${index}.py`, getName(index)),
      createBashCall(`python try${index}.py`, 'None'),
    ]),
  ],
  'one file rewritten without end': [8, generateList(30, (index) => createWriteCall('note.md', getName(index)))],
  'one file rewritten in the shell, and read back': [
    22,
    generateList(30, (index) => [
      createBashCall(`echo ${getName(index)} > note.md`),
      createReadCall('note.md', getName(index)),
    ]),
  ],
  'one line edited without end': [
    8,
    generateList(30, (index) => createEditCall('a.md', getName(index), getName(index + 1))),
  ],
  'echoes that do nothing': [8, generateList(30, (index) => createBashCall(`echo ${getName(index)}`, getName(index)))],
  'programs that do nothing': [
    8,
    generateList(30, (index) => createCall('run_code', { code: `return '${getName(index)}'` }, getName(index))),
  ],
  'one message resent with a rising id': [
    4,
    generateList(30, (index) => createCall('post', { text: 'The export has finished now.' }, `{"id":${index ** 2}}`)),
  ],
  'one question with reworded answers': [
    12,
    generateList(30, (index) =>
      createCall('ask', { query: 'Who owns the billing service?' }, `Maybe ${getName(index)}.`),
    ),
  ],
  'a short message resent with a rising id': [
    4,
    generateList(30, (index) => createCall('post', { text: 'Done' }, `{"ok":true,"messageId":${7 * index}}`)),
  ],
  'a failure that is not transient, after short sleeps': [
    15,
    generateList(25, (index) => createFailingCall(`sleep ${index + 2}; docker logs web`, 'No such container: web')),
  ],
  'one cleanup before each failing build': [
    8,
    generateList(30, (index) => createFailingCall(`rm -rf out && cmake -B out -D${getName(index)}=1`, 'no compiler')),
  ],
  'inline scripts that do nothing': [
    8,
    generateList(30, (index) => createBashCall(`python3 -c "print('${getName(index)}')"`, getName(index))),
  ],
  'an idle counter': [12, generateList(30, (index) => createCall('inbox', {}, `{"pending":0,"polls":${index}}`))],
  'a growing pipeline': [
    11,
    generateList(30, (index) =>
      createBashCall(
        `grep -r retry src${generateList(index, (filterIndex) => ` | grep -v ${getName(filterIndex)}`).join('')}`,
        'a.c: retry',
      ),
    ),
  ],
  'new input to a tool that only rejects': [
    8,
    generateList(30, (index) => createCall('type_keys', { text: getName(index) }, 'The window is not open')),
  ],
  'a permanent failure after a sleep': [
    8,
    generateList(30, (index) => createFailingCall(`sleep ${60 + index} && ./status`, './status: Permission denied')),
  ],
  'a new directory for each failing build': [
    8,
    generateList(30, (index) => createFailingCall(`mkdir -p out${index} && cmake -B out${index}`, 'no compiler')),
  ],
  'a new log file for each build': [
    9,
    generateList(30, (index) =>
      createBashCall(`make > build${index}.log 2>&1; tail build${index}.log`, 'undefined symbol'),
    ),
  ],
  'a file that contains a status': [4, generateList(30, () => createReadCall('a.yml', 'status: pending'))],
  'a failing job with random ids': [
    8,
    generateList(30, (index) => [
      createJobStartCall('sleep 60; npm start', index),
      createJobResultCall(index, 'EADDRINUSE'),
    ]),
  ],
  'a hung command that is moved to the background': [
    4,
    generateList(30, (index) =>
      createBashCall(
        'sleep 600',
        `[still running after 5000ms; moved to background job bash-${getHexId(index).repeat(2)}]`,
      ),
    ),
  ],
  'a read cycle that spans compactions': [
    25,
    generateList(90, (index) => ({ ...createReadCall(`${getName(index % 4)}.ts`), compacted: index % 3 === 0 })),
  ],
}
