export { CartClient as Cart, type Priced } from './client'
