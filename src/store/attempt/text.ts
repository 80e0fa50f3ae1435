import { z } from 'zod';

export const text = z.string();
export const texts = z.array(text).readonly();
