static inline unsigned mix(unsigned x)
{
    return x * 1664525U + (x >> 7);
}

__attribute__((always_inline)) static inline unsigned stir(unsigned x)
{
    for (int i = 0; i < 20; i++)
        x = mix(x) ^ mix(x >> 3);
    return x;
}
