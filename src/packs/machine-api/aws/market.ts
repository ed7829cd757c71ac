import { forbidden, required, type Finding } from '../../../core/finding.ts';
import { quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

const capacityReservationId = 'cr-0123456789abcdef0';

export const awsMarket = createProviderRule(aws, {
  id: 'machine-api/aws-market',
  summary: 'marketType, spotMarketOptions and capacityReservationId must specify one instance purchasing option.',
  why: 'EC2 sells an instance on demand, as Spot or from a Capacity Block, and a Spot instance cannot use a reservation.',
  dependsOn: ['marketType', 'spotMarketOptions'],
  check: ({ marketType, spotMarketOptions: spot, capacityReservationId: reservation }, at) => {
    const findings: Finding[] = [];
    if (spot && (marketType === 'OnDemand' || marketType === 'CapacityBlock')) {
      findings.push(
        forbidden(
          at.child('spotMarketOptions'),
          `marketType is ${quote(marketType)}; remove spotMarketOptions, or use "Spot"`,
        ),
      );
    }
    if (marketType === 'CapacityBlock' && !reservation) {
      findings.push(
        required(
          at.child('capacityReservationId'),
          'give the id of the Capacity Block, as marketType is "CapacityBlock"',
        ),
      );
    }
    if (reservation && (marketType ? marketType === 'Spot' : spot)) {
      findings.push(
        forbidden(
          at.child('capacityReservationId'),
          'a Spot instance cannot use a capacity reservation; remove one of the two',
        ),
      );
    }
    return findings;
  },
  examples: createProviderExamples(aws, { capacityReservationId, spotMarketOptions: {} }, { capacityReservationId }),
});
