- name: Equally likely outcomes
  topic: Counting & Probability
  formula: 'P(A) = \frac{n(A)}{N}'
  where: N outcomes in all
  description: A probability is the share of all outcomes that are favourable.
  also:
    - the chance of a result when rolling fair dice or drawing a ball
    - What is the probability that a randomly picked card or marble is red?
    - Two dice are thrown. What is the chance of a given sum?
    - 古典概型：掷骰子、摸球的概率
    - 随机取出一个，取到某种结果的可能性
    - 从袋中任意摸一个球或抽一张牌的概率
  examples:
    - A jar has 4 green and 9 yellow sweets. What is the chance of picking a green one?
    - Roll two dice. How likely is a total of 9?
    - 从1到20中随机取一个数，是质数的概率是多少？
    - A name is pulled from a hat of 12 boys and 18 girls. What are the odds that it is a boy's?
    - 转盘等分成8格，其中3格是红色，指针停在红色的可能性是多少？
    - One of 30 raffle tickets is drawn and I hold 4. What are my odds?
- name: Complement rule
  topic: Counting & Probability
  formula: P(A^c) = 1 - P(A)
  description: The chance that something happens at least once is one minus the chance that it never does.
  also:
    - What is the probability of at least one success, or that an event does not occur?
    - the chance that not all fail, or that some two share a birthday
    - 对立事件：至少有一次的概率
    - 某事件不发生的概率
    - 至少一人命中或至少一个合格的概率，正难则反
  examples:
    - Each of 5 parts fails with probability 0.1. How likely is it that one or more fail?
    - The chance of rain is 0.35. What is the chance that it stays dry?
    - 每次中奖率为0.2，买4次至少中一次的可能性多大？
    - In a room of 25, how likely is it that some birthday is shared?
    - Four sensors each miss a fire 20% of the time. What is the chance that it is detected?
    - 三人各自破译密码，密码被破译的概率是多少？
    - Three archers each miss 40% of the time. How likely is it that the target gets hit?
- name: Independent events
  topic: Counting & Probability
  formula: 'P(A \cap B) = P(A) P(B)'
  description: The chance that two unrelated events both happen is the product of their chances.
  also:
    - What is the probability that both a coin shows heads and a die shows six?
    - Several machines or shooters act independently. What is the probability that all succeed?
    - 相互独立事件同时发生的概率
    - 两件互不影响的事都发生的可能性
    - 甲乙各自独立，都成功的概率
  examples:
    - Two alarms work separately, with probabilities 0.9 and 0.8. How likely is it that both ring?
    - I flip a coin and spin a spinner. What is the chance of tails and blue?
    - 甲解出的概率是0.6，乙是0.7，互不影响，两人都解出的概率是多少？
    - The bus is on time 90% of days and the train 80%. How often are both on time?
    - 连续三次都掷出6点的概率是多少？
    - 两个路口遇红灯的概率分别是0.3和0.5，一路都是红灯的概率？
- name: Conditional probability
  topic: Counting & Probability
  formula: 'P(A \mid B) = \frac{P(A \cap B)}{P(B)}'
  description: The chance of an event given that another is known to have happened.
  also:
    - Knowing that one thing is true, how likely is the other?
    - the probability of A given B
    - The first card drawn was an ace. How likely is the second to be one?
    - 条件概率
    - 在已知某事发生的前提下，另一事发生的概率
    - 第一次取到红球的条件下，第二次取到的概率
  examples:
    - Given that two dice total at least 9, what is the chance that one is a six?
    - Among those who passed the first exam, what fraction passed the second too?
    - 刮风的概率是0.4，既刮风又下雨的是0.1，刮风时下雨的概率是多少？
    - A family has two children, and I learn that one is a girl. How likely are two girls?
    - 已经知道点数是偶数，它大于3的可能性是多少？
    - A card is known to be a face card. How likely is it to be a queen?
- name: Bayes' theorem
  topic: Counting & Probability
  formula: 'P(A \mid B) = \frac{P(B \mid A) P(A)}{P(B \mid A) P(A) + P(B \mid A^c) P(A^c)}'
  where: the denominator is P(B)
  description: Works back from observed evidence to the probability of its cause.
  also:
    - the chance of having a disease after a positive test
    - A screening test gives false positives. How likely is it that the patient is really ill?
    - Update a prior belief to a posterior after new information
    - An item is defective. Which factory or urn did it probably come from?
    - 贝叶斯公式与全概率公式
    - 检测为阳性时确实患病的概率，由结果推原因
    - 已知是次品，来自某车间的概率；先验与后验
  examples:
    - 1% of people have a virus and a test is 95% accurate. Mine is positive. How likely am I infected?
    - An email contains a suspicious word. How probable is it that it is spam?
    - A white ball came from one of two boxes. What is the chance it was the first box?
    - 三台机器次品率不同，抽到一件次品，它出自第一台的可能性多大？
    - The grass is wet. It may have been rain or the sprinkler. How likely is it that it rained?
    - A witness who is right 80% of the time says the cab was blue. How likely is it to be blue?
    - 小明迟到了，他是坐公交来的可能性有多大？
    - The alarm is ringing. It rings for most burglaries but also by mistake. How likely is a burglary?
- name: Binomial distribution
  topic: Counting & Probability
  formula: 'P = \binom{n}{k} p^k (1 - p)^{n - k}'
  where: n trials that each succeed with probability p
  description: The chance of exactly so many successes in repeated independent trials.
  also:
    - an exact number of heads in several coin flips
    - A coin is tossed or a shot is taken several times. How likely are exactly so many hits?
    - Guessing on a multiple-choice test, what is the chance of k right out of n?
    - 二项分布：独立重复试验恰好成功几次
    - 投篮或抛硬币若干次，恰好命中几次的概率
    - n次试验中恰好发生k次，伯努利试验
  examples:
    - A player makes 70% of free throws. What is the chance of making exactly 6 of 9?
    - Roll a die 10 times. How likely are exactly three fives?
    - 种子发芽率为0.9，种6粒恰有4粒发芽的概率是多少？
    - Each of 12 patients recovers with chance 0.6. What is the probability that just 9 do?
    - Of 7 babies, how likely is it that precisely 3 are boys?
    - 10道四选一的题全靠猜，正好猜对4道的概率是多少？
    - In a family of six children, how likely are exactly four girls?
- name: Hypergeometric distribution
  topic: Counting & Probability
  formula: 'P = \frac{\binom{K}{k}\binom{N - K}{n - k}}{\binom{N}{n}}'
  where: n are drawn from N, of which K are marked
  description: The chance of getting so many marked items when drawing without replacement.
  also:
    - Several cards or balls are drawn at once. How likely are exactly two red or defective ones?
    - the chance that a random committee or hand has exactly so many of one kind
    - 超几何分布：不放回抽取，次品
    - 一批产品中任取几件，恰有几件次品的概率
    - 随机选几人，其中恰有几名女生的概率
  examples:
    - A box of 20 bulbs has 4 faulty. If 5 are sampled, what is the chance that exactly one is faulty?
    - What is the probability that a five-card hand holds exactly 2 kings?
    - 袋中6白4黑，一次摸出3个，正好2个白球的概率是多少？
    - Three names are drawn from 8 men and 6 women, none put back. How likely are 2 women?
    - 12件产品有3件不合格，抽检4件，查出1件不合格的可能性？
- name: Expected value
  topic: Counting & Probability
  formula: E(X) = p_1 x_1 + p_2 x_2 + p_3 x_3
  where: the value x has the probability p; one term for each value
  description: The long-run average of a random quantity.
  also:
    - average winnings, or the fair price of a game
    - How much do you expect to win or lose per play of a bet or raffle?
    - the mean payout of a lottery or an insurance policy
    - 数学期望
    - 抽奖平均能得到多少钱，随机变量的均值
    - 长期来看游戏是否公平，平均收益
    - expectation of a random variable
  examples:
    - A game pays $12 for a six and costs $3 otherwise. Is it worth playing in the long run?
    - X is 0, 1 or 5 with probabilities 0.5, 0.3 and 0.2. Find E(X).
    - 彩票有2%的机会中500元，每张平均值多少钱？
    - A venture makes $5000 with chance 0.3 and loses $1000 otherwise. What does it yield on average?
    - 掷一次骰子按点数给钱，收多少入场费才不亏？
    - An insurer pays $10000 with probability 0.002. What premium breaks even?
- name: Waiting time
  topic: Counting & Probability
  formula: '\sum_{k=1}^{\infty} k p (1 - p)^{k - 1} = \frac{1}{p}'
  where: each try succeeds with probability p
  description: The expected number of tries until the first success.
  also:
    - geometric distribution
    - On average, how many rolls or tosses are needed before a result first appears?
    - 几何分布：首次成功所需的平均次数
    - 平均要试多少次才第一次成功
  examples:
    - One cereal box in 8 has a prize. How many should I expect to open until I get one?
    - How many throws does it take on average to get the first six?
    - 每次抽中的概率是5%，平均抽几次才能抽中？
    - Each application succeeds one time in twenty. Typically, how many must I send before one does?
    - 不断投篮直到投进为止，一般要投几次？
    - I keep calling a line that is free one time in ten. How many calls will it typically take?
- name: Variance
  topic: Counting & Probability
  formula: V = E(X^2) - E(X)^2
  where: the standard deviation is its square root
  description: Measures how spread out values are around their mean.
  also:
    - standard deviation
    - How widely are the data scattered?
    - Which player's scores are more consistent?
    - 方差与标准差
    - 一组数据的离散程度，哪组更稳定
    - 衡量数据波动大小的量
  examples:
    - Find the standard deviation of 3, 8, 8, 11, 15.
    - Two classes have the same average. How do I measure whose marks stray further from it?
    - 两名射手平均环数相同，怎样比较谁发挥更稳？
    - Two funds have the same mean return, but one swings more. How is that put in a number?
    - 怎样衡量一组数偏离平均值的程度？
    - Both machines fill 500 ml on average, but one is more erratic. Which number shows that?
