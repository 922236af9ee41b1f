- name: Division with remainder
  topic: Number Theory
  formula: a = qb + r
  where: 0 <= r < b
  description: Writes a whole number by its quotient and remainder.
  also:
    - Recover the dividend from the divisor, the quotient and what is left over
    - 带余除法：被除数、除数、商和余数
    - 已知商和余数求被除数
  examples:
    - A number divided by 9 gives 14 with 5 left over. What is it?
    - Pack 100 eggs in boxes of 12. How many boxes are full, and how many eggs remain?
    - 一个数除以8，商是23，余3，这个数是多少？
    - Seventy sweets are shared by 8 children. How many does each get, and how many are spare?
    - 53个苹果每6个装一盒，能装几盒，还剩几个？
- name: Modular arithmetic
  topic: Number Theory
  formula: 'ab \bmod m = (a \bmod m)(b \bmod m) \bmod m'
  where: the same holds for sums
  description: The remainder of a product or a sum depends only on the remainders of its parts.
  also:
    - Find the residue of a big product or sum modulo a number
    - What day of the week will it be in many days?
    - congruences can be added and multiplied
    - 同余的性质：乘积的余数
    - 几个数的积或和除以某数余几
    - 若干天后是星期几
  examples:
    - Find the remainder when 1234 × 5678 + 91 is divided by 7.
    - It is Tuesday. What day is it 500 days from now?
    - If a ≡ 3 and b ≡ 5 (mod 8), what is ab mod 8?
    - a除以5余2，b除以5余4，ab除以5余几？
    - What hour does a 12-hour clock show 250 hours after 4?
    - Find the remainder when $2001 \cdot 2002 \cdot 2003$ is divided by 9.
    - 今天是星期五，再过200天是星期几？
    - It is 9 o'clock now. What time will it be in 1000 hours?
- name: Modular inverse
  topic: Number Theory
  formula: 'a x \bmod m = 1'
  where: x exists just when gcd(a, m) = 1
  description: The number that undoes multiplication under a modulus, and so solves a linear congruence.
  also:
    - Find the multiplicative inverse modulo a number
    - 模逆元，一次同余方程
    - 求模意义下的倒数
  examples:
    - Solve 7x ≡ 1 (mod 26).
    - Which number times 5 leaves remainder 1 on division by 17?
    - 解 4x ≡ 3 (mod 11)
    - 哪个数乘9以后除以20余1？
    - Find $n$ with $13n \equiv 1 \pmod{50}$.
    - How do I divide in clock arithmetic?
    - 在同余式两边怎样做除法？
- name: Fermat's little theorem
  topic: Number Theory
  formula: 'a^{p - 1} \bmod p = 1'
  where: p is a prime that does not divide a
  description: Finds the remainder of a large power on division by a prime.
  also:
    - What is left when a number to a huge exponent is divided by a prime, or taken modulo it?
    - a power modulo a prime number
    - 费马小定理：大的幂除以质数的余数
    - 某数的很多次方除以素数余几
    - 幂对质数取模
    - modular exponentiation
  examples:
    - What is the remainder when 5^302 is divided by 11?
    - Compute 6^2000 mod 17.
    - 求 4^123 除以7的余数
    - Find the remainder of $2^{1000}$ on division by 19.
    - 指数非常大，除数是素数，不算出来怎样求余数？
    - What is left when $10^{96}$ is divided by 97?
- name: Euler's totient
  topic: Number Theory
  formula: '\varphi(n) = n\left(1 - \frac{1}{p}\right)\left(1 - \frac{1}{q}\right)'
  where: with a factor for each prime that divides n
  description: Counts the integers up to a number that are relatively prime to it.
  also:
    - how many share no common factor with a number
    - How many smaller positive integers are coprime to a number?
    - How many fractions with a given denominator are irreducible, or in lowest terms?
    - 欧拉函数：互质的数的个数
    - 不超过某数且与它互素的正整数有多少
    - 分母一定的最简真分数有多少个
    - phi function
  examples:
    - How many of 1, 2, ..., 84 have no factor in common with 84?
    - Count the n below 200 with gcd(n, 200) = 1.
    - 1到90中与90没有公因数的数有几个？
    - How many of the fractions 1/36, 2/36, ..., 35/36 cannot be reduced?
    - 分母是45的真分数中，不能约分的有几个？
- name: Euler's theorem
  topic: Number Theory
  formula: 'a^{\varphi(n)} \bmod n = 1'
  where: gcd(a, n) = 1
  description: Reduces a huge exponent under any modulus, as for the last two digits of a power.
  also:
    - What are the final two or three digits of a huge power?
    - 欧拉定理：幂的末两位数字
    - 高次幂除以合数的余数
  examples:
    - Find the last two digits of 3^2046.
    - Compute 11^403 mod 36.
    - 求 7^999 的最后三位
    - What are the tens and ones digits of $13^{2026}$?
    - 底数与模互质时，怎样把很大的指数变小？
- name: Units digit of a power
  topic: Number Theory
  formula: 'a^{k + 4} \bmod 10 = a^k \bmod 10'
  where: k >= 1
  description: The last digit of a number's powers repeats in a cycle of four.
  also:
    - Which digit is in the ones place of a number raised to a large exponent?
    - What is the last or final digit of a power?
    - 幂的个位数字
    - 某数的很多次方的末位是几
    - 乘方结果的尾数规律
  examples:
    - What digit does 8^1357 end in?
    - Find the rightmost digit of 13^77 + 4^50.
    - 3^555 的个位是几？
    - Multiply 47 copies of 3 together. What is the final figure of the result?
    - 100个7连乘，积的最后一个数字是什么？
    - If 9 is multiplied by itself 99 times, what does the answer end with?
- name: Wilson's theorem
  topic: Number Theory
  formula: '(p - 1)! \bmod p = p - 1'
  where: p is prime
  description: The remainder of a factorial on division by the prime just above it.
  also:
    - Find a factorial modulo a prime
    - 威尔逊定理：阶乘除以质数的余数
    - 阶乘对素数取模
  examples:
    - What is the remainder when 22! is divided by 23?
    - Find 1 × 2 × ... × 16 mod 17.
    - 求 30! 除以31的余数
    - Multiply all the numbers below a prime. What is left on division by that prime?
    - 小于某个质数的所有正整数相乘，除以它余几？
- name: Chinese remainder theorem
  topic: Number Theory
  formula: 'x = (a n u + b m v) \bmod mn'
  where: x leaves a mod m and b mod n; nu is 1 mod m, and mv is 1 mod n
  description: Finds a number from the remainders that it leaves under several coprime divisors.
  also:
    - a system of simultaneous congruences
    - Find the smallest integer that leaves given remainders when divided by several numbers
    - Counted in rows of three, five or seven, some are always left over. How many are there?
    - 中国剩余定理：除以几个数各余几
    - 韩信点兵：几个几个地数都有剩余，最少有多少
    - 同余方程组；每排几人都多出几人，求总人数
  examples:
    - Solve x ≡ 1 (mod 4), x ≡ 4 (mod 9) and x ≡ 2 (mod 5).
    - Eggs taken 5 at a time leave 1, and 8 at a time leave 3. What is the fewest there can be?
    - 一个数除以4余3，除以7余5，除以9余1，最小是多少？
    - A band marching in fours has 1 extra, in fives 2 extra, and in nines 4 extra. How big is the band?
    - 一筐苹果每4个一袋多1个，每9个一袋多2个，至少有几个？
    - Soldiers in ranks of 7 have 2 spare, in ranks of 11 have 5 spare. How many soldiers might there be?
