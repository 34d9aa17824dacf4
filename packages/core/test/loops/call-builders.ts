// Builders for written turns, with the shapes of DSH's tools.
export const LIMITS = { warnAt: 3, stopAt: 5, hardLimit: 12, noProgressLimit: 8, maxCallsPerTurn: 0 }

const NAMES = `anchor badge cable drum engine filter gasket hinge inlet jack kettle lever magnet nozzle outlet piston
  quill rotor spring turbine union valve washer yoke zipper bearing clamp dial flange gauge`.split(/\s+/)
export const CHINESE_NAMES =
  '订单 购物车 发票 优惠券 退款 库存 物流 会员 积分 评论 搜索 支付 账本 报表 权限 日志'.split(' ')

export const getName = (index) =>
  NAMES[index % NAMES.length] + (index < NAMES.length ? '' : NAMES[Math.floor(index / NAMES.length)])
export const pickItem = (list, index) => list[index % list.length]
export const generateList = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index)).flat()
/** Eight hex digits that look random. */
export const getHexId = (index) => (Math.imul(index + 7, 0x9e3779b1) >>> 0).toString(16).padStart(8, 'a')

export const createCall = (toolName, args, result = 'ok') => ({ tool: toolName, args, result, isError: false })
export const createErrorCall = (toolName, args, message) => ({
  tool: toolName,
  args,
  result: `Error: ${message}`,
  isError: true,
})
export const createBashCall = (command, result = '(no output)') =>
  createCall('bash', { command, description: 'Run it' }, result)
export const createFailingCall = (command, output) => createBashCall(command, `${output}\n[exit code: 1]`)

export const createReadCall = (path, body = `export const ${path.replace(/\W/g, '_')} = 1`, extraArgs = {}) =>
  createCall(
    'read',
    { file_path: path, ...extraArgs },
    `<path>${path}</path>\n<type>file</type>\n<content>\n1: ${body}\n</content>`,
  )
export const createEditCall = (path, from, to) =>
  createCall(
    'edit',
    { file_path: path, old_string: from, new_string: to },
    `The file ${path} has been updated successfully.`,
  )
export const createWriteCall = (path, content) =>
  createCall('write', { file_path: path, content }, `<path>${path}</path>\nUpdated file`)
export const createFailingTestCall = (index = 0) =>
  createFailingCall('npm test', `FAIL pump.test.ts\nexpected 3 to be 4\nDuration ${300 + index * 7}ms`)
export const createJobPollCall = (extraArgs = {}) =>
  createCall('job_output', { job_id: 'bash-1', ...extraArgs }, '(no new output)\n[status: running]')

const getJobId = (index) => `bash-${getHexId(index).repeat(2)}`
export const createJobStartCall = (command, index) =>
  createCall('bash', { command, run_in_background: true }, `started background job ${getJobId(index)}`)
export const createJobResultCall = (index, output) =>
  createCall('job_output', { job_id: getJobId(index), wait: true }, `${output}\n[status: completed]`)
