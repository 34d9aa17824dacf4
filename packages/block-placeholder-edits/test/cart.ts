export const FUNCTIONS = Array.from(
  { length: 12 },
  (_, index) =>
    `export function price${index}(cart) {\n  const net = cart.total * ${index}\n  return net + cart.shipping${index}\n}\n`,
)
export const CART = FUNCTIONS.join('\n')
export const SHRUNK = `${FUNCTIONS[0]}`
export const ELIDED = `${SHRUNK}\n// ... existing code ...\n`

export const files = { 'src/cart.js': CART }

export const createWriteArguments = (content: string, file_path = 'src/cart.js') => ({ file_path, content })
export const createShellArguments = (command: string) => ({ command, description: 'Test' })
