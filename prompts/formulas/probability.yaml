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
