- name: Ellipse
  topic: Intermediate Algebra
  formula:
    - '\frac{x^2}{a^2} + \frac{y^2}{b^2} = 1'
    - c^2 = a^2 - b^2
    - 'K = \pi a b'
  where: foci at c from the centre; eccentricity c/a; area K
  description: The curve whose points have a constant sum of distances to two foci.
  also:
    - major and minor axes of an ellipse
    - Find the foci, eccentricity or area of an oval curve
    - a planet's orbit, or a whispering gallery
    - 椭圆的焦点、离心率与面积
    - 到两定点距离之和为定值的轨迹
    - 椭圆的长轴、短轴与焦距
  examples:
    - Find the eccentricity of x^2/36 + y^2/20 = 1.
    - A string pinned at both ends is pulled taut by a moving pencil. What curve is drawn?
    - 求 x²/49 + y²/24 = 1 的焦点坐标
    - Find the locus of P when its distances from (-4, 0) and (4, 0) add to 12.
    - 行星绕太阳的扁圆轨道，近日点和远日点怎么求？
    - Points P satisfy PA + PB = 10 where AB = 6. What shape do they trace?
- name: Hyperbola
  topic: Intermediate Algebra
  formula:
    - '\frac{x^2}{a^2} - \frac{y^2}{b^2} = 1'
    - c^2 = a^2 + b^2
  where: foci at c from the centre; asymptotes of slope b/a and -b/a
  description: The curve with two branches and two asymptotes, whose distances to two foci differ by a constant.
  also:
    - Find the asymptotes or the foci of a hyperbola
    - the eccentricity, vertices and transverse axis of a hyperbola
    - 双曲线的焦点与渐近线
    - 到两定点距离之差为定值的轨迹
    - 双曲线的离心率、实轴与虚轴
  examples:
    - Which lines does x^2/4 - y^2/25 = 1 approach far from the origin?
    - 求 y²/16 - x²/20 = 1 的离心率
    - 动点到两个定点的距离相差6，轨迹是什么？
    - A ship is always 20 km nearer to one beacon than to another. What path does it follow?
    - Sketch $9x^2 - 4y^2 = 36$, and the slanted lines that its branches hug.
- name: Focus and directrix
  topic: Intermediate Algebra
  formula: x^2 = 4py
  where: focus (0, p) and directrix y = -p
  description: A parabola's points are as far from its focus as from its directrix.
  also:
    - Where does a parabolic dish or mirror gather its rays?
    - 抛物线的焦点与准线
    - 到定点与定直线距离相等的轨迹
  examples:
    - Find the focus of y^2 = 12x.
    - Where should the receiver of a satellite dish, or a headlight's bulb, be placed?
    - 求 x² = 8y 的准线方程
    - Find the locus of points as far from (3, 0) as from the line x = -3.
    - 探照灯的灯泡放在反光镜的什么位置，光才平行射出？
    - The points equally far from (0, 2) and the line y = -2 form which curve?
- name: Modulus of a complex number
  topic: Intermediate Algebra
  formula:
    - '\lvert a + bi \rvert = \sqrt{a^2 + b^2}'
    - (a + bi)(a - bi) = a^2 + b^2
  where: a and b are real
  description: The absolute value of a complex number is its distance from the origin.
  also:
    - Find the magnitude from the real and imaginary parts
    - 复数的模
    - 复数的绝对值，到原点的距离
  examples:
    - Find |z| for z = 5 - 12i.
    - How far is -8 + 15i from 0 in the complex plane?
    - 设 z = 7 + 24i，求 abs(z)
    - Evaluate $|9 + 12i|$.
    - 复平面上表示 2 - 3i 的点离原点多远？
    - Compute $|6-8i|$.
- name: Dividing complex numbers
  topic: Intermediate Algebra
  formula: '\frac{a + bi}{c + di} = \frac{(a + bi)(c - di)}{c^2 + d^2}'
  description: Makes a complex denominator real by multiplying by its conjugate.
  also:
    - Simplify a quotient with an imaginary number in the denominator
    - Write one complex number divided by another in the form a + bi
    - 复数的除法，共轭复数
    - 分母含有虚数单位怎样化简
    - 两个复数相除，化成代数形式
  examples:
    - Simplify (4 - 7i)/(2 + 3i).
    - Find the reciprocal of 1 + 5i.
    - 计算 (5 + i)/(3 - 2i)
    - (2 - 9i) ÷ (1 + i) 等于多少？
    - How do I get i out of the bottom of a fraction?
    - 分母里有 i，怎样把它去掉？
