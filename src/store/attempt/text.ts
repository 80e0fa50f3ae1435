/** The fields of an attempt in `state.json` that say how its agent, checks, reviews and gates stand. */
import { z } from 'zod';

export const text = z.string();
export const texts = z.array(text).readonly();
