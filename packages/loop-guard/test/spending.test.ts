import { expect, test, vi } from 'vitest'
import { SpendingMeter } from '../src/spending.ts'

test("a request's input is estimated once, and only if the spending is read before its usage is reported", () => {
  const meter = new SpendingMeter()
  const estimateInputTokens = vi.fn(() => 100)
  const reportedRequest = meter.startRequest(estimateInputTokens)
  reportedRequest.addOutput('x'.repeat(20))
  reportedRequest.setReported(40)
  const unreportedRequest = meter.startRequest(estimateInputTokens)
  expect(meter.getSpending()).toMatchObject({ tokenCount: 40, isEstimated: false })
  expect(estimateInputTokens).not.toHaveBeenCalled()

  unreportedRequest.addOutput('x'.repeat(20))
  expect(meter.getSpending()).toMatchObject({ tokenCount: 145, isEstimated: true })
  unreportedRequest.addOutput('x'.repeat(20))
  expect(meter.getSpending()).toMatchObject({ tokenCount: 150, isEstimated: true })
  unreportedRequest.setReported(60)
  expect(meter.getSpending()).toMatchObject({ tokenCount: 100, isEstimated: false })
  expect(estimateInputTokens).toHaveBeenCalledOnce()
})
