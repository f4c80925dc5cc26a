import { post } from './api.js'

/** Reports whether the code was right. */
export async function signIn(email: string, code: string): Promise<boolean> {
  const response = await post('/login', { email, code })
  return response.ok
}
