import {
  createBashCall,
  CHINESE_NAMES,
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

const NOTES = [
  'The cache is cleared before the listener is attached',
  'Sessions expire early when the clock drifts',
  'Customers want exports in spreadsheet form',
  'Our retry queue drops messages under load',
  'Dark mode makes the charts unreadable',
  'Password resets land in the spam directory',
  'Uploads over slow links never finish',
  'Search ignores accents in author names',
  'The mobile menu covers the checkout button',
  'Backups should move to cold storage monthly',
  'Invoices show the wrong currency symbol',
  'Keyboard focus is lost after closing a dialog',
]
const CHINESE_NOTES = [
  '缓存在监听器挂载之前就被清空了',
  '时钟漂移会让会话提前过期',
  '客户希望能导出电子表格',
  '高负载下重试队列会丢消息',
  '深色模式里图表看不清楚',
  '重置密码的邮件进了垃圾箱',
  '网速慢时上传永远完不成',
  '搜索作者姓名时忽略了声调',
  '手机菜单挡住了结账按钮',
  '备份应当每月转入冷存储',
  '发票上的货币符号显示错误',
  '关闭对话框后键盘焦点丢失',
]

/** Model-written turns that are benign. No call may be denied. */
export const BENIGN_TURNS = {
  'a list of permissions, each answered with no': generateList(20, (index) =>
    createFailingCall(`kubectl auth can-i delete ${getName(index)}`, 'no'),
  ),
  'one statement for each table, and the same check after it': generateList(20, (index) => [
    createCall('mcp__db__execute', { sql: `CREATE INDEX ON ${getName(index)} (owner)` }, 'CREATE INDEX'),
    createCall('mcp__db__invalid_indexes', {}, '[]'),
  ]),
  'fourteen edits while the test fails the same way': generateList(14, (index) => [
    createEditCall('pump.ts', getName(index), getName(index + 1)),
    createFailingTestCall(index),
  ]),
  'edits and their test in one command': generateList(14, (index) =>
    createFailingCall(`sed -i 's/${getName(index)}/x/' pump.c && make test`, 'FAIL pump'),
  ),
  'a script rewritten and run, with one traceback throughout': generateList(14, (index) =>
    createFailingCall(
      `cat > try.py <<'EOF'\nimport ${getName(index)}\nEOF\npython try.py`,
      'ImproperlyConfigured: no settings',
    ),
  ),
  'sixty rounds of a failing and a passing test': generateList(60, (index) => [
    createWriteCall(`${getName(index)}.test.ts`, getName(index)),
    createFailingCall('npm test', '1 failed'),
    createWriteCall(`${getName(index)}.ts`, getName(index)),
    createBashCall('npm test', 'all passed'),
  ]),
  'three checks after each edit': generateList(20, (index) => [
    createEditCall(`${getName(index)}.ts`, 'var', 'const'),
    createBashCall('npx tsc'),
    createBashCall('npm run lint'),
    createBashCall('git status --short', ' M src'),
  ]),
  'edits through an unknown tool, then the same check': generateList(25, (index) => [
    createCall('mcp__ide__replace_symbol', { symbol: getName(index), body: 'return 1' }),
    createBashCall('cargo check -q'),
  ]),
  'an unknown tool changes rows and another verifies': generateList(20, (index) => [
    createCall('mcp__db__query', { sql: `UPDATE parts SET stock = 0 WHERE id = ${index}` }, '1 row affected'),
    createCall('mcp__db__check_integrity', {}),
  ]),
  'stash, test, pop, test after each edit': generateList(10, (index) => [
    createEditCall('pump.ts', getName(index), getName(index + 1)),
    createBashCall('git stash', 'Saved working directory'),
    createBashCall('npm test', 'all passed'),
    createBashCall('git stash pop', 'Dropped refs/stash'),
    createFailingTestCall(),
  ]),
  'each idea tried and taken back': generateList(9, (index) => [
    createEditCall('pump.ts', 'base', getName(index)),
    createFailingTestCall(),
    createBashCall('git checkout pump.ts', 'Updated 1 path'),
  ]),
  'every edit misses once': generateList(15, (index) => [
    createErrorCall(
      'edit',
      { file_path: 'pump.ts', old_string: ` ${getName(index)}`, new_string: 'x' },
      'old_string was not found',
    ),
    createReadCall('pump.ts', getName(index)),
    createEditCall('pump.ts', getName(index), 'x'),
  ]),
  'packages added one by one, with the same build': generateList(10, (index) => [
    createBashCall(`npm install ${getName(index)}`, 'added 1 package'),
    createBashCall('npm run build'),
  ]),

  'edits by a script that we do not know': generateList(20, (index) => [
    createBashCall(`./codemod.sh ${getName(index)}.ts`),
    createBashCall('npx tsc'),
  ]),
  'four unchanged checks after each edit by an unknown tool': generateList(20, (index) => [
    createCall('patch_symbol', { symbol: getName(index) }),
    ...['tsc', 'lint', 'fmt', 'unit'].map((task) => createBashCall(`make ${task}`)),
  ]),

  'every table granted to every user': generateList(30, (index) =>
    createCall('sql', { text: `grant select on ${getName(index % 6)} to ${getName(10 + Math.floor(index / 6))}` }),
  ),
  'three messages to each of many people': generateList(45, (index) =>
    createCall('send', { to: getName(index % 15), body: NOTES[Math.floor(index / 15)] }),
  ),
  'a count of zero for many symbols': generateList(20, (index) =>
    createFailingCall(`grep -c ${getName(index)} a.ts`, '0'),
  ),
  'ten parts of a file that was read whole': [
    createBashCall("sed -n '1,30p' a.ts", generateList(30, getName).join('\n')),
    ...generateList(10, (index) =>
      createBashCall(
        `sed -n '${index + 1},${index + 4}p' a.ts`,
        generateList(4, (innerIndex) => getName(index + innerIndex)).join('\n'),
      ),
    ),
  ],
  'issues closed by number': generateList(40, (index) => createCall('mcp__tracker__close', { number: 100 + index })),
  'issues closed from the shell': generateList(30, (index) =>
    createBashCall(`gh issue close ${100 + index}`, `✓ Closed issue #${100 + index}`),
  ),
  'records deleted by uuid': generateList(30, (index) =>
    createCall('remove', { id: `${getHexId(index)}-1111-2222-3333-${getHexId(index)}0000` }, '{}'),
  ),
  'every service in every region': generateList(24, (index) =>
    createCall('restart', {
      service: getName(index % 6),
      region: pickItem(['eu', 'us', 'ap', 'sa'], Math.floor(index / 6)),
    }),
  ),
  'the same, said in a sentence': generateList(24, (index) =>
    createCall('ops', {
      request: `Please restart the service api-${index % 6} in the region eu${Math.floor(index / 6)} now`,
    }),
  ),
  'different notes, one answer': NOTES.map((text) => createCall('remember', { text }, 'Saved.')),
  'different Chinese notes, one answer': CHINESE_NOTES.map((text) => createCall('remember', { text }, '已保存')),
  'one sentence for many subjects': generateList(25, (index) =>
    createCall('add_task', { title: `Write unit tests for the ${getName(index)} module` }),
  ),
  'one Chinese sentence for many subjects': CHINESE_NAMES.map((part) =>
    createCall('add_task', { title: `为${part}模块补充单元测试并更新文档` }),
  ),
  'one message to many people': generateList(20, (index) =>
    createCall('send', { to: `${getName(index)}@example.com`, body: 'The meeting has moved to the big room' }),
  ),
  'tasks that differ only in their description': generateList(15, (index) =>
    createCall('create_task', { description: getName(index) }),
  ),
  'a silent grep for many symbols': generateList(25, (index) =>
    createFailingCall(`grep -rn ${getName(index)}Legacy src`, '(no output)'),
  ),
  'a search for many phrases finds nothing': NOTES.map((pattern) =>
    createCall('grep', { pattern }, 'No matches found'),
  ),
  'a search for many Chinese words finds nothing': CHINESE_NAMES.map((pattern) =>
    createCall('grep', { pattern }, 'No matches found'),
  ),
  'many pages answer 200': generateList(30, (index) =>
    createBashCall(`curl -so /dev/null -w '%{http_code}' localhost/item/${index}`, '200'),
  ),
  'many test files pass alike': generateList(25, (index) =>
    createBashCall(`pytest -q test_${getName(index)}.py`, `.\n[100%]\n1 passed in 0.${index}s`),
  ),
  'many directories hold the same licence': generateList(15, (index) =>
    createBashCall(`cat ${getName(index)}/LICENSE`, 'MIT\nPermission is granted\nNo warranty'),
  ),
  'half the optional files are missing': generateList(20, (index) => [
    createErrorCall('read', { file_path: `${getName(index)}/.env` }, `cannot read "${getName(index)}/.env": not found`),
    createReadCall(`${getName(index)}/package.json`),
  ]),
  'seven guesses at a file, then a listing': [
    ...generateList(7, (index) =>
      createErrorCall(
        'read',
        { file_path: `${getName(index)}.toml` },
        `cannot read "${getName(index)}.toml": not found`,
      ),
    ),
    createBashCall('ls', 'config.yaml'),
    createReadCall('config.yaml'),
  ],
  'many files fail, each in its own way': generateList(20, (index) =>
    createFailingCall(`node ${getName(index)}.js`, `TypeError: ${getName(index + 3)} is undefined`),
  ),
  'twelve files read a second time for review': generateList(24, (index) =>
    createReadCall(`${getName(index % 12)}.ts`),
  ),

  'pages that hold nothing but ids and times': generateList(25, (index) =>
    createBashCall(
      `sed -n '${index * 3 + 1},${index * 3 + 3}p' ids.log`,
      generateList(
        3,
        (innerIndex) =>
          `2026-01-01T10:${10 + index}:0${innerIndex}Z ${getHexId(index + innerIndex)}${getHexId(innerIndex)} ok`,
      ).join('\n'),
    ),
  ),
  'pages by cursor': generateList(30, (index) =>
    createCall('list_rows', { cursor: getHexId(index) }, `{"rows":[${index}],"next":"${getHexId(index + 1)}"}`),
  ),
  'one call that returns the next page': generateList(80, (index) =>
    createCall('next_page', {}, `${getName(index)} costs ${index}`),
  ),
  'a debugger stepped line by line': generateList(80, (index) =>
    createCall('terminal_send', { sessionId: 't1', text: 'next' }, `${index}\t${getName(index)}()`),
  ),
  'a debugger stepped through a counting loop': generateList(40, (index) =>
    createCall('mcp__debug__step', {}, `index = ${index}`),
  ),
  'a click that always says ok, and a look at the page': generateList(30, (index) => [
    createCall('browser_click', { ref: 'next' }, 'Clicked'),
    createCall('browser_snapshot', {}, `heading ${getName(index)}\nbutton next`),
  ]),
  'migrations applied one at a time': generateList(25, (index) =>
    createBashCall('./migrate --one', `applied ${getName(index)}`),
  ),
  'a bisection': generateList(16, (index) => [
    createBashCall('./check.sh', 'fine'),
    createBashCall('git bisect good', `Bisecting: ${2 ** (16 - index)} revisions left`),
  ]),

  'a percentage polled without sleeping': generateList(30, (index) =>
    createBashCall('curl -s localhost/import', `imported ${index * 3}%`),
  ),
  'a file that grows, polled without sleeping': generateList(30, (index) =>
    createBashCall('wc -l out.csv', `${index * 950} out.csv`),
  ),
  'a place in a queue': generateList(30, (index) =>
    createCall('web_fetch', { url: 'https://example.com/ci' }, `position ${30 - index}`),
  ),
  'a fixer run until nothing is left': generateList(20, (index) =>
    createFailingCall('./fix-some.sh', `${80 - index * 4} problems`),
  ),
  'a download that breaks off and resumes': generateList(20, (index) =>
    createFailingCall('./fetch.sh', `got ${index * 5}%\nconnection reset`),
  ),
  'a load test at rising sizes': generateList(20, (index) => createBashCall(`./stress -n ${100 * (index + 1)}`, 'ok')),
  'a queue that drains': generateList(40, (index) =>
    createBashCall('sleep 5; redis-cli llen jobs', String(400 - index * 10)),
  ),
  'a list that only gets shorter': generateList(20, (index) =>
    createBashCall('sleep 5; ls inbox', generateList(21 - index, getName).join('\n')),
  ),
  'a board that changes': generateList(30, (index) =>
    createCall('team_task_list', {}, `${index} completed, ${30 - index} open`),
  ),
  'a training run watched for hours': generateList(200, (index) => [
    createBashCall('sleep 60'),
    createBashCall('tail -1 train.log', `epoch ${index} loss 0.${999 - index}`),
  ]),
  'a job with output, polled 200 times': generateList(200, (index) =>
    createCall('job_output', { job_id: 'bash-1' }, `built ${getName(index)}\n[status: running]`),
  ),
  'a poll that advances every fourth time': generateList(60, (index) =>
    createBashCall('sleep 10 && ./status', `${Math.floor(index / 4)}/15 shards`),
  ),
  'two jobs, of which one is quiet': generateList(40, (index) => [
    createJobPollCall(),
    createCall('job_output', { job_id: 'bash-2' }, `${getName(index)}\n[status: running]`),
  ]),
  'a pipeline that stays in progress': generateList(18, () =>
    createCall('ci_status', { run: 7 }, '{"status":"in_progress"}'),
  ),
  'three things checked after each sleep': generateList(20, () => [
    createBashCall('sleep 30'),
    createBashCall('kubectl get pods', 'api 0/1 Init'),
    createFailingCall('curl -sf localhost/health', 'connection refused'),
  ]),
  'back-off that doubles': generateList(10, (index) => [
    createErrorCall('web_fetch', { url: 'https://example.com/a' }, 'HTTP 503'),
    createBashCall(`sleep ${2 ** index}`),
  ]),
  'back-off inside the command': generateList(14, (index) =>
    createFailingCall(`sleep ${index + 1} && curl -f localhost/ready`, 'connection refused'),
  ),
  'back-off in PowerShell': generateList(12, () =>
    createCall('pwsh', { command: 'Start-Sleep 5; Test-Path done.txt' }, 'False'),
  ),
  'an unknown tool that waits': generateList(12, () => [
    createCall('browser_wait_for', { time: 5 }, 'Waited'),
    createCall('browser_snapshot', {}, 'Loading'),
  ]),
  'a quiet terminal': generateList(15, () => createCall('terminal_read', { sessionId: 't1' }, '(no retained output)')),
  'a sleep inside a script': generateList(15, () =>
    createBashCall('python -c "import time; time.sleep(30); print(ready())"', 'False'),
  ),
  'a simulation that reports its time step': generateList(40, (index) =>
    createBashCall('sleep 9; tail -1 sim.log', `timestep ${index}`),
  ),
  'a blocking wait, 300 times': generateList(300, () => createJobPollCall({ wait: true })),
  'an hour of CI, polled every minute': generateList(60, () =>
    createFailingCall('sleep 60 && gh pr checks 12', 'build pending'),
  ),
  'an hour of CI, polled every ten seconds': generateList(360, () => [
    createBashCall('sleep 10'),
    createBashCall('gh run view 7', 'queued'),
  ]),
  'a poll that starts to sleep after the reminder': [
    ...generateList(20, () => createJobPollCall()),
    ...generateList(100, () => [createBashCall('sleep 30'), createJobPollCall()]),
  ],
  'a batch that fails for one cause, and is retried': [1, 2, 3].flatMap((messageId) =>
    generateList(30, (index) => ({
      ...createErrorCall('read', { file_path: getName(index) }, 'not mounted'),
      messageId,
    })),
  ),
  'a status call while another call shows progress': generateList(20, (index) => [
    createBashCall('workers ps', `renamer active ${pickItem(['|', '/', '-'], index)}`),
    createBashCall(
      'git diff --name-only',
      generateList(index + 1, (fileIndex) => `lib/${getName(fileIndex)}.go`).join('\n'),
    ),
  ]),
  'a status call between reads of new files': generateList(15, (index) => [
    createBashCall('git status --short', ' M a.ts'),
    createReadCall(`${getName(index)}.ts`),
  ]),
  'ten identical subagents in one message': generateList(10, () => ({
    ...createCall('subagent', { prompt: 'Propose one name for the new product.' }, 'started subagent'),
    messageId: 1,
  })),
  'eight identical jobs in one message, each collected': [
    ...generateList(8, (index) => ({ ...createJobStartCall('./load.sh', index), messageId: 1 })),
    ...generateList(8, (index) => createJobResultCall(index, 'done')),
  ],
  'ten passing reruns against a flaky test': generateList(10, () => createBashCall('go test ./queue', 'ok')),
  'heredocs that each add a file before one check': generateList(50, (index) =>
    createFailingCall(`cat > ${getName(index)}.json <<'EOF' && ./check\n{}\nEOF`, 'Some locales are missing.'),
  ),
  'a second pass over a hundred files': generateList(200, (index) => createReadCall(`${getName(index % 100)}.ts`)),
  'a file reread after each compaction': generateList(20, (index) => [
    { ...createReadCall('spec.md'), compacted: true },
    createReadCall(`${getName(index)}.ts`),
  ]),
  'one check in twenty working directories': generateList(20, (index) => [
    createCall('working_directory', { cd: `../${getName(index)}` }, `/tmp/project/${getName(index)}`),
    createBashCall('npm test', 'ok'),
  ]),
  'a count polled through a quoted query': generateList(30, (index) =>
    createBashCall('psql -c "select count from jobs where done"', `${index * 50}`),
  ),
  'thirty numbered files': generateList(30, (index) => createWriteCall(`page_${index}.txt`, `page ${index}`)),
  'a script rewritten with a new result each time': generateList(30, (index) => [
    createWriteCall('tune.py', `rate = ${index}`),
    createBashCall('python tune.py', `loss ${getHexId(index).slice(0, 4)}`),
  ]),
  'many searches by an unknown tool find nothing': generateList(20, (index) =>
    createCall('mcp__ide__references', { symbol: getName(index) }, 'No references found'),
  ),
  'a to-do list ticked off': generateList(20, (index) =>
    createCall(
      'todo_write',
      {
        todos: generateList(20, (innerIndex) => ({
          content: `Look into the ${getName(innerIndex)} part`,
          status: innerIndex < index ? 'completed' : 'pending',
        })),
      },
      'Updated',
    ),
  ),
}
