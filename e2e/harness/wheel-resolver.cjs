// Preloaded into the DSH 0.2 executable, whose `workspace-controller` cannot resolve one package that the page needs.
const PACKAGE_NAME = '@deepseek-ai/dsh-host-directory-picker'
const url = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PACKAGE_NAME}-browse/node_modules/${PACKAGE_NAME}/lib/index.js`

require('node:module').registerHooks({
  resolve: (specifier, context, next) =>
    specifier === PACKAGE_NAME ? { url, shortCircuit: true } : next(specifier, context),
})
